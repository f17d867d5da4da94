"""Selecting heads for the UAS of the projective tree that they give."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from treelens.conventions import Floats, parent_columns
from treelens.parsing.arcs.depacc import FlatAttention
from treelens.parsing.arcs.scorer import Reading, Training
from treelens.parsing.decoding.projective import projective_trees
from treelens.signals.word_attention import KEPT_VALUES, LOG_ATTENTION, WordAttention, widen
from treelens.treebank.labels import DIRECTIONS
from treelens.treebank.schemes import arc_labels
from treelens.treebank.sentence import Sentence

# With the root's heads, at most 100 indices.
ARC_HEADS = 46
LABELS = 14
HEADS_PER_LABEL = 3
# Decoding is the cost, so each step decodes only the readings that a softmax's gradient favours.
_SHORTLIST = 4
_SHARPNESS = 0.15
_CERTAIN = 1e4
_HEADS_AT_ONCE = 8

Readings = tuple[Reading, ...]


class _Search:
    """Readings are numbered: every head as d2p, then every head as p2d."""

    def __init__(self, attention: Sequence[WordAttention], sentences: Sequence[Sentence]) -> None:
        flat = FlatAttention(attention)
        self.lengths, self.heads = flat.lengths, len(flat.values)
        blocks = [
            start + np.arange(n * n).reshape(n, n)
            for start, n in zip(flat.starts, flat.lengths, strict=False)
        ]
        self.transposed = np.concatenate([block.T.ravel() for block in blocks])
        self.rows = np.concatenate([block[:, 0] for block in blocks])
        self.diagonal = np.concatenate([block.diagonal() for block in blocks])
        self._values = flat.values
        self._kept = [self._logs(slice(None))] if flat.values.size <= KEPT_VALUES else None
        self.gold = self.rows + np.concatenate([parent_columns(s.heads) for s in sentences])
        self.is_arc = self.gold != self.diagonal
        arcs = self.gold[self.is_arc]
        both = [flat.values.take(cells, 1) for cells in (arcs, self.transposed[arcs])]
        self.gold_logs = widen(np.concatenate(both), LOG_ATTENTION)
        self.spread = np.array([row.std() for row in self.gold_logs]) + 0.1

    def _logs(self, heads: slice) -> Floats:
        logs = widen(self._values[heads], LOG_ATTENTION)
        logs[:, self.diagonal] = 0
        return logs

    def _all_logs(self) -> Iterable[Floats]:
        starts = range(0, self.heads, _HEADS_AT_ONCE)
        return self._kept or (self._logs(slice(first, first + _HEADS_AT_ONCE)) for first in starts)

    def scores_of(self, reading: int) -> Floats:
        head = reading % self.heads
        scores = self._kept[0][head] if self._kept else self._logs(slice(head, head + 1))[0]
        return scores[self.transposed] if reading >= self.heads else scores

    def hits(self, scores: Floats) -> int:
        heads = projective_trees(scores, self.lengths)
        return int((np.where(heads == 0, self.diagonal, self.rows + heads - 1) == self.gold).sum())

    def shortlist(self, scores: Floats) -> list[tuple[int, int]]:
        """The most promising (reading, vote), where the vote is 1 for an arc or -1 against it."""
        widths = np.repeat(self.lengths, self.lengths)
        logits = _SHARPNESS * scores
        logits[self.diagonal[self.is_arc]] = -_CERTAIN
        logits -= np.repeat(np.maximum.reduceat(logits, self.rows), widths)
        odds = np.exp(logits.clip(min=-30))
        errors = -odds / np.repeat(np.add.reduceat(odds, self.rows), widths)
        errors[self.gold] += 1
        reversed_ = errors[self.transposed]
        slope = np.hstack([[logs @ errors, logs @ reversed_] for logs in self._all_logs()]).ravel()
        best = np.argsort(-abs(slope) / self.spread, kind="stable")[:_SHORTLIST]
        return [(int(reading), 1 if slope[reading] >= 0 else -1) for reading in best]

    def reading(self, number: int) -> Reading:
        return Reading(number % self.heads, DIRECTIONS[number // self.heads])


def search_heads(training: Training) -> tuple[Readings, Readings, dict[str, Readings]]:
    """The readings for an arc, against it, and for each label.

    Add whichever head gives the best UAS, step by step, and keep the best step's heads.
    """
    search = _Search(training.features, training.sentences)
    # Arcs are selected under the gold root, since the root has heads of its own.
    scores = np.zeros(len(search.transposed), np.float32)
    scores[search.gold[~search.is_arc]] = _CERTAIN
    chosen, hits = [], []
    for _ in range(ARC_HEADS):
        trials = {
            (reading, vote): search.hits(scores + vote * search.scores_of(reading))
            for reading, vote in search.shortlist(scores)
        }
        reading, vote = max(trials, key=trials.__getitem__)
        scores += vote * search.scores_of(reading)
        chosen.append((search.reading(reading), vote))
        hits.append(trials[reading, vote])
    chosen = chosen[: int(np.argmax(hits)) + 1]
    return (
        tuple(reading for reading, vote in chosen if vote > 0),
        tuple(reading for reading, vote in chosen if vote < 0),
        _select_label_heads(search, training),
    )


def _select_label_heads(search: _Search, training: Training) -> dict[str, Readings]:
    """For the commonest labels, the heads that label the most gold arcs rightly."""
    labels = np.array(
        [training.scheme.arc_label(label) for label in arc_labels(training.sentences)]
    )
    logs = search.gold_logs
    names = [name for name, _ in Counter(labels.tolist()).most_common(LABELS)]
    has_label = [labels == name for name in names]
    members = [
        [int((logs[:, is_label].mean(1) - logs.mean(1)).argmax())] * HEADS_PER_LABEL
        for is_label in has_label
    ]
    means = np.array([logs[chosen].mean(0) for chosen in members])
    rounds = 2 if len(names) > 1 else 0
    for _, slot in product(range(rounds), range(HEADS_PER_LABEL)):
        for row, is_label in enumerate(has_label):
            means[row] = -np.inf
            right_without = np.array(names)[means.argmax(0)] == labels
            others = logs[members[row]].sum(0) - logs[members[row][slot]]
            wins = logs > HEADS_PER_LABEL * means.max(0) - others
            gain = wins[:, is_label].sum(1) - wins[:, right_without & ~is_label].sum(1)
            members[row][slot] = int(gain.argmax())
            means[row] = logs[members[row]].mean(0)
    return {
        name: tuple(map(search.reading, chosen))
        for name, chosen in zip(names, members, strict=True)
    }
