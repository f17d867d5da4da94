"""Every head's DepAcc, gathered one sentence at a time in memory that does not grow."""

from collections import defaultdict
from collections.abc import Callable, Mapping

import numpy as np

from treelens.conventions import Bools, Floats, Ints
from treelens.models.identity import ModelInfo
from treelens.parsing.arcs.depacc import Arcs
from treelens.signals.word_attention import WordAttention, peaks_of
from treelens.stats.bootstrap import RESAMPLES, multiplicities
from treelens.treebank.labels import DIRECTIONS

_SENTENCES_AT_ONCE = 256
Key = tuple[str, str]
Mark = Callable[[Key, Arcs], Bools]


class HeadTally:
    """
    keys: each (relation, direction) that has arcs; `arcs` holds those that it covers
    hits: (keys, heads)
    resampled: (keys, resamples, heads), the hits in each bootstrap resample, if asked for
    marked, marked_hits: the arcs that `mark` picks out for each key, and the hits among those
    """

    def __init__(
        self,
        model: ModelInfo,
        arcs: Mapping[str, Arcs],
        sentences: int,
        resample: bool = False,
        mark: Mark | None = None,
    ) -> None:
        visible = {
            (relation, direction): of_relation.visible(direction, model.causal)
            for relation, of_relation in arcs.items()
            for direction in DIRECTIONS
        }
        self.arcs = {key: seen for key, seen in visible.items() if seen.size}
        self.keys = list(self.arcs)
        self.sentences = sentences
        heads = model.layers * model.heads
        self.hits = np.zeros((len(self.keys), heads), np.int64)
        self.resampled = np.zeros((len(self.keys), RESAMPLES * resample, heads), np.float32)
        self.marked_hits = np.zeros_like(self.hits)
        self.marked = {
            key: mark(key, seen) if mark else np.zeros(seen.size, bool)
            for key, seen in self.arcs.items()
        }
        tables = [
            np.stack(
                [seen.sentence, np.full(seen.size, code), *seen.cells(key[1]), self.marked[key]]
            )
            for code, (key, seen) in enumerate(self.arcs.items())
        ]
        table = np.hstack(tables) if tables else np.zeros((5, 0), int)
        self._table: Ints = table[:, table[0].argsort(kind="stable")].astype(np.int32)
        self._starts = np.searchsorted(self._table[0], range(sentences + 1))
        self._pending: list[tuple[int, Ints, Bools]] = []

    def add(self, number: int, attention: WordAttention) -> None:
        part = slice(self._starts[number], self._starts[number + 1])
        _, codes, rows, columns, is_marked = self._table[:, part]
        hits = (peaks_of(attention.between)[:, rows] == columns).T
        np.add.at(self.marked_hits, codes[is_marked > 0], hits[is_marked > 0].astype(np.int64))
        self._pending.append((number, codes, hits))
        if len(self._pending) == _SENTENCES_AT_ONCE:
            self.finish()

    def finish(self) -> None:
        """Take in the sentences that were added since the last call."""
        by_key: dict[int, list[tuple[int, Ints]]] = defaultdict(list)
        for number, codes, hits in self._pending:
            for code in set(codes.tolist()):
                by_key[code].append((number, hits[codes == code].sum(0)))
        self._pending = []
        for code, entries in by_key.items():
            numbers, sums = map(np.array, zip(*entries, strict=True))
            self.hits[code] += sums.sum(0)
            if self.resampled.size:
                draws = multiplicities(self.sentences)[numbers].T.astype(np.float32)
                self.resampled[code] += draws @ sums.astype(np.float32)

    def depacc(self, key: tuple[str, str]) -> Floats:
        return 100 * self.hits[self.keys.index(key)] / self.arcs[key].size
