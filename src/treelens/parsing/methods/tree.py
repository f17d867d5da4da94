"""Ensembles whose log attention is summed, so that they can be selected for the tree's score."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from treelens.conventions import Floats
from treelens.models.identity import ModelInfo
from treelens.parsing.arcs import validation as valid
from treelens.parsing.arcs.roots import (
    RootHead,
    root_scores,
    roots_from_json,
    roots_to_json,
    select_root_heads,
)
from treelens.parsing.arcs.scorer import ArcScores, Fitted, Reading, Training, visible_readings
from treelens.signals.word_attention import LOG_ATTENTION, WordAttention, widen
from treelens.treebank.labels import DIRECTIONS

# Root cues count double against arcs.
_ROOT_WEIGHT = 2


def read_logs(attention: WordAttention, readings: Sequence[Reading]) -> Floats:
    """(readings, words, words), each turned so that its rows are dependents."""
    logs = widen(attention.matrices([reading.head for reading in readings]), LOG_ATTENTION)
    reversed_ = [row for row, reading in enumerate(readings) if reading.direction == "p2d"]
    logs[reversed_] = logs[reversed_].transpose(0, 2, 1)
    return logs


@dataclass(frozen=True)
class SummedScorer:
    """Head indices only: ensembles for an arc, against it, for the root, and for each label."""

    heads_for: tuple[Reading, ...]
    heads_against: tuple[Reading, ...]
    root_heads: tuple[RootHead, ...]
    label_heads: Mapping[str, tuple[Reading, ...]]

    def score(self, attention: WordAttention) -> ArcScores:
        scores = read_logs(attention, self.heads_for).sum(0)
        scores -= read_logs(attention, self.heads_against).sum(0)
        np.fill_diagonal(scores, _ROOT_WEIGHT * root_scores(attention, self.root_heads))
        readings, averaging = self._labelling
        by_label = np.tensordot(averaging, read_logs(attention, readings), 1)
        return ArcScores(scores, by_label.argmax(0), list(self.label_heads))

    @cached_property
    def _labelling(self) -> tuple[list[Reading], Floats]:
        readings = sorted({reading for members in self.label_heads.values() for reading in members})
        shares = [
            [members.count(r) / len(members) for r in readings]
            for members in self.label_heads.values()
        ]
        return readings, np.array(shares, np.float32)

    def heads(self) -> set[int]:
        return {head for ensemble in self._ensembles() for head, _ in ensemble}

    def parameters(self) -> int:
        return sum(map(len, self._ensembles()))

    def _ensembles(self) -> list[Sequence[tuple[int, str]]]:
        return [self.heads_for, self.heads_against, self.root_heads, *self.label_heads.values()]

    def behind(
        self, attention: WordAttention, dependent: int, parent: int, label: str
    ) -> list[Reading]:
        readings = visible_readings(
            sorted(set(self.heads_for)), attention.causal, dependent, parent
        )
        rows = read_logs(attention, readings)[:, dependent]
        support = (rows[:, parent] - rows.mean(1)) * [self.heads_for.count(r) for r in readings]
        return [readings[row] for row in np.argsort(-support, kind="stable")]

    def to_json(self, model: ModelInfo) -> dict[str, Any]:
        def listed(readings: Sequence[Reading]) -> list[Any]:
            return [[*model.locate(head), direction] for head, direction in readings]

        return {
            "heads_for": listed(self.heads_for),
            "heads_against": listed(self.heads_against),
            "root_heads": roots_to_json(self.root_heads, model),
            "label_heads": {label: listed(members) for label, members in self.label_heads.items()},
        }


def fit(training: Training) -> Fitted:
    from treelens.parsing.methods.tree_search import search_heads  # loads numba

    heads_for, heads_against, label_heads = search_heads(training)
    root_heads = select_root_heads(training.features, training.roots)
    return Fitted(SummedScorer(heads_for, heads_against, root_heads, label_heads), "projective")


def load(content: dict[str, Any], model: ModelInfo) -> SummedScorer:
    def parsed(entries: list[Any]) -> tuple[Reading, ...]:
        return tuple(
            Reading(model.index(layer, head), valid.one_of(direction, "direction", DIRECTIONS))
            for layer, head, direction in entries
        )

    labels = {
        label: parsed(valid.filled(content["label_heads"][label], f"heads for {label}"))
        for label in valid.labels(content["label_heads"])
    }
    root_heads = roots_from_json(valid.filled(content["root_heads"], "root heads"), model)
    heads_for, heads_against = parsed(content["heads_for"]), parsed(content["heads_against"])
    valid.filled([*heads_for, *heads_against], "heads for arcs")
    return SummedScorer(heads_for, heads_against, root_heads, labels)
