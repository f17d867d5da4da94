"""A treebank together with its stored features."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from treelens.files import PathLike
from treelens.parsers.fitted_parser import FittedParser
from treelens.scores.rows import Row, covering
from treelens.signals.features import joined, open_store
from treelens.signals.identity import ModelInfo
from treelens.signals.word_attention import Coverage
from treelens.treebank.reader import read_treebank
from treelens.treebank.sentence import Sentence


class Corpus(NamedTuple):
    sentences: list[Sentence]
    features: Sequence[Any]
    model: ModelInfo
    coverage: Sequence[Coverage]

    def parse(
        self, parser: FittedParser, decoder: str = "recorded", root: str = "free"
    ) -> Iterator[Sentence]:
        parser.require_model(self.model)
        chosen = None if decoder == "recorded" else decoder
        for sentence, own, covered in zip(
            self.sentences, self.features, self.coverage, strict=True
        ):
            yield parser.build_tree(sentence, own, chosen, root == "gold", covered.windowed)

    def part(self, part: slice) -> "Corpus":
        return Corpus(self.sentences[part], self.features[part], self.model, self.coverage[part])

    def describe(self) -> Row:
        """The columns that every score on it has."""
        unknown = sum(own.unknown for own in self.coverage)
        pieces = sum(own.pieces for own in self.coverage)
        return covering(self.sentences) | {
            "windowed": sum(own.windowed for own in self.coverage),
            "unknown_percent": 100 * unknown / pieces,
            "causal": self.model.causal,
        }


def open_corpus(treebank: PathLike, shards: Sequence[PathLike]) -> Corpus:
    """A shard's extension names its signal."""
    sentences = read_treebank(treebank)
    words = [sentence.words for sentence in sentences]
    by_signal = groupby(shards, lambda path: Path(path).suffix.removeprefix("."))
    stores = [open_store(signal, list(paths), words) for signal, paths in by_signal]
    return Corpus(sentences, joined(stores), stores[0].model, stores[0].coverage)
