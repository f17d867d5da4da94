"""Head ensembles (Limisiewicz, Mareček and Rosa 2020)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from treelens.arcs.depacc import Contests, FlatAttention, arcs_by_relation
from treelens.arcs.roots import RootHead, root_scores, roots_from_json, roots_to_json
from treelens.arcs.scorer import ArcScores, Reading
from treelens.signals.identity import ModelInfo
from treelens.signals.word_attention import WordAttention, widen
from treelens.treebank.labels import ANY_RELATION, DIRECTIONS
from treelens.treebank.sentence import Sentence

CANDIDATES = 25
# The authors' code raises the weights to this power, though their paper does not say so.
WEIGHT_POWER = 5
_CLIP = (0.001, 0.999)


class Ensemble(NamedTuple):
    heads: tuple[int, ...]
    depacc: float


def select_ensembles(
    attention: Sequence[WordAttention],
    sentences: Sequence[Sentence],
    size: int,
    relations: Sequence[str],
) -> dict[str, dict[str, Ensemble]]:
    """An ensemble for each direction of each of `relations` that occurs in the sentences."""
    flat, arcs = FlatAttention(attention), arcs_by_relation(sentences)
    return {
        relation: {d: greedy_ensemble(flat.contests(arcs[relation], d), size) for d in DIRECTIONS}
        for relation in relations
        if relation in arcs
    }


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

    ensembles: Mapping[str, Mapping[str, Ensemble]]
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
            for direction, (members, depacc) in self.ensembles[relation].items():
                side = DIRECTIONS.index(direction)
                averaging[row, side, [heads.index(head) for head in members]] = 1 / len(members)
                # The floor splits the weight evenly where both directions scored nothing.
                weights[row, side] = max(depacc, 1e-6) ** self.weight_power
        weights /= weights.sum(1, keepdims=True)
        return heads, averaging.reshape(-1, len(heads)), weights.astype(np.float32)[..., None, None]

    def _readings(self, relation: str) -> list[Reading]:
        ranked = sorted(self.ensembles[relation].items(), key=lambda item: -item[1].depacc)
        return [Reading(head, direction) for direction, own in ranked for head in own.heads]

    def heads(self) -> set[int]:
        return {*self._mixing[0], *(member.head for member in self.root_heads)}

    def parameters(self) -> int:
        return sum(len(self._readings(relation)) for relation in self.pooled) + len(self.root_heads)

    def behind(
        self, attention: WordAttention, dependent: int, parent: int, label: str
    ) -> list[Reading]:
        return self._readings(label if label in self.pooled else self.pooled[0])

    def to_json(self, model: ModelInfo) -> dict[str, Any]:
        return {
            "pooled": self.pooled,
            "weight_power": self.weight_power,
            "ensembles": {
                relation: {
                    direction: {"heads": list(map(model.locate, heads)), "depacc": depacc}
                    for direction, (heads, depacc) in directions.items()
                }
                for relation, directions in self.ensembles.items()
            },
            "root_heads": roots_to_json(self.root_heads, model),
        }

    @classmethod
    def from_json(cls, content: dict[str, Any], model: ModelInfo) -> Self:
        ensembles = {
            relation: {
                direction: Ensemble(tuple(model.index(*h) for h in own["heads"]), own["depacc"])
                for direction, own in directions.items()
            }
            for relation, directions in content["ensembles"].items()
        }
        root_heads = roots_from_json(content["root_heads"], model)
        return cls(ensembles, tuple(content["pooled"]), root_heads, content["weight_power"])
