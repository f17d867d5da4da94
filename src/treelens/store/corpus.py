"""A treebank together with its stored features."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from treelens.files import PathLike
from treelens.models.identity import ModelInfo
from treelens.models.pieces import Coverage
from treelens.store.array_store import ArrayStore
from treelens.store.attention_store import AttentionStore
from treelens.store.lazy import subset, zipped
from treelens.treebank.reader import read_treebank
from treelens.treebank.sentence import Sentence


class Corpus(NamedTuple):
    sentences: list[Sentence]
    features: Sequence[Any]
    model: ModelInfo
    coverage: Sequence[Coverage]

    def of_sentences(self, numbers: Sequence[int]) -> "Corpus":
        sentences = [self.sentences[number] for number in numbers]
        coverage = [self.coverage[number] for number in numbers]
        return Corpus(sentences, subset(self.features, numbers), self.model, coverage)

    def first(self, count: int | None) -> "Corpus":
        return self.of_sentences(range(len(self.sentences))[:count])

    def stream(self) -> tuple[list[Sentence], Iterator[tuple[int, Any]]]:
        """The sentences, and each one's number and features, as `features` gives them."""
        return self.sentences, enumerate(self.features)


def stored_corpus(sentences: list[Sentence], shards: Sequence[PathLike]) -> Corpus:
    """A shard's extension names its signal."""
    words = [sentence.words for sentence in sentences]
    stores = [
        (AttentionStore if suffix == ".attention" else ArrayStore)(list(paths), words)
        for suffix, paths in groupby(shards, lambda path: Path(path).suffix)
    ]
    every: Any = zipped(stores) if len(stores) > 1 else stores[0]
    features = subset(every, range(len(sentences)))
    return Corpus(sentences, features, stores[0].model, stores[0].coverage)


def open_corpus(treebank: PathLike, shards: Sequence[PathLike]) -> Corpus:
    return stored_corpus(read_treebank(treebank), shards)
