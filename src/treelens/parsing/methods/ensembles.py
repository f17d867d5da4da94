"""Head ensembles (Limisiewicz, Mareček and Rosa 2020)."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from treelens.errors import TreelensError
from treelens.models.identity import ModelInfo
from treelens.parsing.arcs import validation as valid
from treelens.parsing.arcs.depacc import Contests, FlatAttention, arcs_by_relation
from treelens.parsing.arcs.roots import RootHead, root_scores, roots_from_json, roots_to_json
from treelens.parsing.arcs.scorer import ArcScores, Fitted, Reading, Training, visible_readings
from treelens.signals.word_attention import WordAttention, widen
from treelens.treebank.labels import ANY_RELATION, DIRECTIONS, RELATIONS
from treelens.treebank.schemes import UD

log = logging.getLogger(__name__)

CANDIDATES = 25
# The authors' code raises the weights to this power, though their paper does not say so.
WEIGHT_POWER = 5
_CLIP = (0.001, 0.999)


class Ensemble(NamedTuple):
    """`depacc` is on the arcs that its direction covers, which are `share` of the relation's."""

    heads: tuple[int, ...]
    depacc: float
    share: float = 1.0


Ensembles = Mapping[str, Mapping[str, Ensemble]]


def fit(training: Training) -> Fitted:
    selected = select_ensembles(training)
    missing = [r for r in RELATIONS if r not in selected] if training.scheme is UD else []
    if missing:
        log.info("left out, having no example: %s", ", ".join(missing))
    main = training.scheme.groups_in(training.sentences)[training.scheme.main_group]
    return Fitted(pool(selected, main), "mst", {"missing_labels": missing})


def pool(selected: Ensembles, relations: Sequence[str]) -> "EnsembleScorer":
    """A scorer over those of `relations` that have heads, or failing that over unlabelled arcs."""
    pooled = tuple(relation for relation in relations if selected.get(relation))
    if not pooled and not selected.get(ANY_RELATION):
        raise TreelensError("no head finds any arc of the selection sentences: use more of them")
    return EnsembleScorer(selected, pooled or (ANY_RELATION,))


def select_ensembles(training: Training, relations: Sequence[str] | None = None) -> Ensembles:
    """For each relation that occurs, an ensemble in each direction in which a head finds an arc."""
    flat = FlatAttention(training.features)
    selected: dict[str, dict[str, Ensemble]] = {}
    for relation, arcs in arcs_by_relation(training.sentences, training.scheme).items():
        if relations is not None and relation not in relations:
            continue
        selected[relation] = {}
        for direction in DIRECTIONS:
            visible = arcs.visible(direction, flat.causal)
            if not visible.size:
                continue
            ensemble = greedy_ensemble(flat.contests(visible, direction), training.ensemble_size)
            if ensemble.depacc > 0:
                selected[relation][direction] = ensemble._replace(share=visible.size / arcs.size)
    return selected


def greedy_ensemble(contests: Contests, size: int) -> Ensemble:
    """Try the best heads in order; add one, or swap it in, if that strictly raises DepAcc."""
    alone = contests.hits_of_each_head().sum(1)
    candidates = np.argsort(-alone, kind="stable")[:CANDIDATES].tolist()
    contests = contests.of_heads(candidates)
    members, best = [0], alone[candidates[0]]
    for new in range(1, len(candidates)):
        if len(members) < size:
            trials = [[*members, new]]
        else:
            trials = [[*members[:out], new, *members[out + 1 :]] for out in range(size)]
        hits = [contests.hits_of_mean(trial).sum() for trial in trials]
        if max(hits) > best:
            members, best = trials[int(np.argmax(hits))], max(hits)
    return Ensemble(tuple(candidates[m] for m in members), float(best / len(contests.starts)))


@dataclass(frozen=True)
class EnsembleScorer:
    """Per relation, a weighted geometric mean of its directions; per arc, the best of `pooled`."""

    ensembles: Ensembles
    pooled: tuple[str, ...]
    root_heads: tuple[RootHead, ...] = ()
    weight_power: float = WEIGHT_POWER

    def score(self, attention: WordAttention) -> ArcScores:
        heads, averaging, weights = self._mixing
        n = len(attention)
        means = averaging @ widen(attention.matrices(heads)).reshape(len(heads), n * n)
        logs = np.log(means.clip(*_CLIP)).reshape(len(self.pooled), 2, n, n)
        if attention.causal:
            # Only the later word attends, so each arc has one direction, scaled by its weight.
            logs += np.log(weights.clip(min=1e-30)) / self.weight_power
            earlier_parent = np.tri(n, dtype=bool)
            by_relation = np.where(earlier_parent, logs[:, 0], logs[:, 1].transpose(0, 2, 1))
        else:
            logs *= weights
            by_relation = logs[:, 0] + logs[:, 1].transpose(0, 2, 1)
        scores = np.exp(by_relation.max(0))
        np.fill_diagonal(scores, 0)
        root = int(root_scores(attention, self.root_heads).argmax()) if self.root_heads else None
        names = ["dep" if relation == ANY_RELATION else relation for relation in self.pooled]
        return ArcScores(scores, by_relation.argmax(0), names, root)

    @cached_property
    def _mixing(self) -> tuple[list[int], Any, Any]:
        heads = sorted({reading.head for r in self.pooled for reading in self._readings(r)})
        averaging = np.zeros((len(self.pooled), 2, len(heads)), np.float32)
        weights = np.zeros((len(self.pooled), 2))
        for row, relation in enumerate(self.pooled):
            for direction, (members, depacc, share) in self.ensembles[relation].items():
                side = DIRECTIONS.index(direction)
                averaging[row, side, [heads.index(head) for head in members]] = 1 / len(members)
                # The floor splits the weight evenly where both directions scored nothing.
                weights[row, side] = max(depacc * share, 1e-6) ** self.weight_power
        weights /= weights.sum(1, keepdims=True)
        return heads, averaging.reshape(-1, len(heads)), weights.astype(np.float32)[..., None, None]

    def _readings(self, relation: str) -> list[Reading]:
        ranked = sorted(self.ensembles[relation].items(), key=lambda item: -item[1].depacc)
        return [
            Reading(head, direction) for direction, ensemble in ranked for head in ensemble.heads
        ]

    def heads(self) -> set[int]:
        return {*self._mixing[0], *(member.head for member in self.root_heads)}

    def parameters(self) -> int:
        return sum(len(self._readings(relation)) for relation in self.pooled) + len(self.root_heads)

    def behind(
        self, attention: WordAttention, dependent: int, parent: int, label: str
    ) -> list[Reading]:
        readings = self._readings(label if label in self.pooled else self.pooled[0])
        return visible_readings(readings, attention.causal, dependent, parent)

    def to_json(self, model: ModelInfo) -> dict[str, Any]:
        return {
            "pooled": self.pooled,
            "weight_power": self.weight_power,
            "ensembles": {
                relation: {
                    direction: ensemble._asdict()
                    | {"heads": list(map(model.locate, ensemble.heads))}
                    for direction, ensemble in directions.items()
                }
                for relation, directions in self.ensembles.items()
            },
            "root_heads": roots_to_json(self.root_heads, model),
        }


def load(content: dict[str, Any], model: ModelInfo) -> EnsembleScorer:
    def ensemble(entry: dict[str, Any]) -> Ensemble:
        heads = tuple(model.index(*place) for place in valid.filled(entry["heads"], "heads"))
        share = valid.number(entry.get("share", 1.0), "share", 0, 1)
        return Ensemble(heads, valid.number(entry["depacc"], "depacc", 0, 1), share)

    ensembles = {
        relation: {
            valid.one_of(direction, "direction", DIRECTIONS): ensemble(entry)
            for direction, entry in directions.items()
        }
        for relation, directions in content["ensembles"].items()
    }
    pooled = valid.labels(content["pooled"])
    for relation in pooled:
        valid.filled(ensembles[relation], f"ensemble for {relation}")
    power = valid.number(content["weight_power"], "weight_power", 0.1, 20)
    return EnsembleScorer(ensembles, pooled, roots_from_json(content["root_heads"], model), power)
