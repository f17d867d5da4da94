"""A parser: an arc scorer, the model that it reads, and a decoder."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from treelens.conventions import parent_columns
from treelens.errors import TreelensError, option
from treelens.models.identity import ModelInfo
from treelens.parsing.arcs.scorer import ArcScorer, HeadReader
from treelens.parsing.decoding.decoders import decode
from treelens.registry import find_method
from treelens.store.corpus import Corpus
from treelens.text.tokenizer import Tokenizer
from treelens.treebank.overlap import SEEN, sentence_key
from treelens.treebank.sentence import Sentence

WINDOWED = "treelens_windowed"


@dataclass(frozen=True)
class FittedParser:
    """
    about: where it came from: its count of sentences, and for a preset its data and score
    seen: the keys of its selection sentences
    """

    method: str
    model: ModelInfo
    decoder: str
    scorer: ArcScorer
    about: dict[str, Any] = field(default_factory=dict)
    scheme: str = "ud"
    seen: frozenset[str] = frozenset()
    tokenizer: Tokenizer | None = None

    @property
    def signal(self) -> str:
        return find_method(self.method).signal

    @property
    def language(self) -> str | None:
        """A preset of one language records it, with its score."""
        scores = self.about.get("scores")
        return next(iter(scores)) if isinstance(scores, dict) and len(scores) == 1 else None

    @property
    def heads_read(self) -> set[int]:
        return self.scorer.heads() if isinstance(self.scorer, HeadReader) else set()

    @property
    def layers_read(self) -> int | None:
        """How many layers of attention it needs, if it says."""
        return max(self.heads_read) // self.model.heads + 1 if self.heads_read else None

    def require_model(self, given: ModelInfo, allow_other_weights: bool = False) -> None:
        needed = self.model
        if not (allow_other_weights or needed.has_weights_of(given)):
            raise TreelensError(
                f"this parser was selected on {needed.describe()}, but {given.describe()} has "
                "other weights. Select again; or, to see what became of the same heads in a model "
                f"of the same shape, pass {option('allow_other_weights')}."
            )
        if needed.start and given.start and needed.start != given.start:
            raise TreelensError(
                f"this parser was selected with the start token {needed.start}, not {given.start}"
            )
        if _shape(given) != _shape(needed):
            raise TreelensError(
                f"this parser needs a model of {_shape(needed)}, but {given.describe()} has "
                f"{_shape(given)}"
            )

    def parse_corpus(
        self, corpus: Corpus, decoder: str | None = None, gold_root: bool = False
    ) -> list[Sentence]:
        self.require_model(corpus.model)
        parts = zip(corpus.sentences, corpus.features, corpus.coverage, strict=True)
        return [
            self.build_tree(sentence, features, decoder, gold_root, covered.windowed)
            for sentence, features, covered in parts
        ]

    def build_tree(
        self,
        sentence: Sentence,
        features: Any,
        decoder: str | None = None,
        gold_root: bool = False,
        windowed: bool = False,
    ) -> Sentence:
        """A copy of `sentence` with the predicted HEAD and DEPREL."""
        arcs = self.scorer.score(features)
        root = sentence.heads.index(0) if gold_root else arcs.root
        tree = decode(arcs.scores, decoder or self.decoder, root)
        cells = (np.arange(len(tree)), parent_columns(tree))
        codes = zip(arcs.labels[cells].tolist(), tree.tolist(), strict=True)
        labels = [arcs.names[code] if parent else "root" for code, parent in codes]
        confidence = [f"{p:.3f}" for p in np.exp(arcs.scores[cells])] if arcs.normalised else None
        return (
            sentence.with_tree(tree.tolist(), labels)
            .with_misc("Confidence", confidence)
            .with_comment(WINDOWED, "yes" if windowed else None)
            .with_comment(SEEN, "yes" if sentence_key(sentence) in self.seen else None)
        )


def _shape(model: ModelInfo) -> str:
    return f"{model.layers} {'causal ' if model.causal else ''}layers of {model.heads} heads"
