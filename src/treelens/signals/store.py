"""The attention store: one memory-mapped float16 file for a model and a text.

Layout: a magic line; a line of JSON, padded to an even offset; then, for each sentence in order,
its `between`, `to_special` and `from_first` arrays.
"""

import json
import mmap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict

import numpy as np

from treelens.conventions import Ints
from treelens.errors import TreelensError
from treelens.files import PathLike, atomic_path, parse_versioned
from treelens.signals.identity import ModelInfo
from treelens.signals.word_attention import Coverage, WordAttention
from treelens.treebank.sentence import words_digest

VERSION = 1
_MAGIC = b"treelens-attention\n"
_HALF = np.dtype("<f2")


def _offsets(model: ModelInfo, coverage: Sequence[Coverage]) -> Ints:
    sizes = [model.layers * model.heads * c.words * (c.words + 2) for c in coverage]
    return np.cumsum([0, *sizes]) * _HALF.itemsize


def write_store(
    path: PathLike,
    model: ModelInfo,
    sentences: Sequence[Sequence[str]],
    coverage: Sequence[Coverage],
    attention: Iterable[tuple[int, WordAttention]],
) -> None:
    """Stream (position, attention) pairs, in any order, to `path`."""
    header = {
        "format": "treelens-attention",
        "version": VERSION,
        "model": asdict(model),
        "text": words_digest(sentences),
        "coverage": coverage,
    }
    start = _MAGIC + json.dumps(header).encode()
    start += b" " * (-(len(start) + 1) % 64) + b"\n"
    offsets = len(start) + _offsets(model, coverage)
    written = set()
    # Plain writes: on a full disk they fail with an error, where a mapped write kills the process.
    with atomic_path(path) as scratch, open(scratch, "wb") as file:
        file.write(start)
        for index, sentence in attention:
            file.seek(offsets[index])
            for part in (sentence.between, sentence.to_special, sentence.from_first):
                file.write(np.ascontiguousarray(part, _HALF).data)
            written.add(index)
        if len(written) != len(sentences):
            raise ValueError(f"attention came for {len(written)} of {len(sentences)} sentences")


class _Shard:
    def __init__(self, path: PathLike) -> None:
        self.path = path
        with open(path, "rb") as file:
            if file.read(len(_MAGIC)) != _MAGIC:
                raise TreelensError(f"{path} is not a treelens attention store")
            header = parse_versioned(file.readline(), path, "attention", VERSION)
            try:
                self.model = ModelInfo(**header["model"])
                self.text: str = header["text"]
                self.coverage = [Coverage(*entry) for entry in header["coverage"]]
                self.offsets = file.tell() + _offsets(self.model, self.coverage)
            except (KeyError, TypeError):
                raise TreelensError(f"{path} has a damaged header") from None
            self.data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        if len(self.data) != self.offsets[-1]:
            raise TreelensError(
                f"{path} is truncated or damaged: {len(self.data):,} bytes, expected "
                f"{self.offsets[-1]:,}. Delete it and extract again."
            )

    def read(self, index: int) -> WordAttention:
        heads, n = self.model.layers * self.model.heads, self.coverage[index].words
        block = np.frombuffer(self.data, _HALF, heads * n * (n + 2), int(self.offsets[index]))
        between = block[: heads * n * n].reshape(heads, n, n)
        to_special, from_first = block[heads * n * n :].reshape(2, heads, n)
        windowed = self.coverage[index].windowed
        return WordAttention(between, to_special, from_first, self.model.causal, windowed)


class AttentionStore:
    """The attention of `sentences`, from one file or from its consecutive shards."""

    def __init__(self, paths: Sequence[PathLike], sentences: Sequence[Sequence[str]]) -> None:
        shards = [_Shard(path) for path in paths]
        self.model = shards[0].model
        self.coverage: list[Coverage] = []
        self._places = [(shard, i) for shard in shards for i in range(len(shard.coverage))]
        for shard in shards:
            own = sentences[len(self.coverage) : len(self.coverage) + len(shard.coverage)]
            if shard.text != words_digest(own) or shard.model != self.model:
                raise TreelensError(f"{shard.path} was made from other text or by another model")
            self.coverage += shard.coverage
        if len(self) != len(sentences):
            raise TreelensError(f"{paths[0]} covers {len(self)} of {len(sentences)} sentences")

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, index: int) -> WordAttention:
        shard, position = self._places[index]
        return shard.read(position)

    def __iter__(self) -> Iterator[WordAttention]:
        for shard, position in self._places:
            yield shard.read(position)
            # Hand the pages back, so that one pass does not hold the whole file in memory.
            at_end = position + 1 == len(shard.coverage)
            if (position % 64 == 63 or at_end) and hasattr(mmap, "MADV_DONTNEED"):
                shard.data.madvise(mmap.MADV_DONTNEED)
