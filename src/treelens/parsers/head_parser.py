"""A parser: an arc scorer, the model whose heads it reads, and a decoder."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from treelens.arcs.scorer import ArcScorer
from treelens.conventions import parent_columns
from treelens.errors import TreelensError
from treelens.signals.identity import ModelInfo
from treelens.signals.word_attention import WordAttention
from treelens.treebank.sentence import Sentence
from treelens.trees.decoders import decode

WINDOWED = "treelens_windowed"


@dataclass(frozen=True)
class HeadParser:
    """`about` records where it came from: its sentences, and for a preset its data and score."""

    method: str
    model: ModelInfo
    decoder: str
    scorer: ArcScorer
    about: dict[str, Any] = field(default_factory=dict)

    @property
    def layers_read(self) -> int:
        return max(self.scorer.heads()) // self.model.heads + 1

    def require_model(self, given: ModelInfo) -> None:
        if given.fingerprint != self.model.fingerprint:
            raise TreelensError(
                f"this parser was selected on {_describe(self.model)}, but {_describe(given)} has "
                "other weights. A parser's heads mean nothing in another model: select again."
            )

    def build_tree(
        self,
        sentence: Sentence,
        attention: WordAttention,
        decoder: str | None = None,
        gold_root: bool = False,
    ) -> Sentence:
        """A copy of `sentence` with the predicted HEAD and DEPREL."""
        arcs = self.scorer.score(attention)
        root = sentence.heads.index(0) if gold_root else arcs.root
        tree = decode(arcs.scores, decoder or self.decoder, root)
        cells = (np.arange(len(tree)), parent_columns(tree))
        codes = zip(arcs.labels[cells].tolist(), tree.tolist(), strict=True)
        labels = [arcs.names[code] if head else "root" for code, head in codes]
        confidence = [f"{p:.3f}" for p in np.exp(arcs.scores[cells])] if arcs.normalised else None
        parsed = sentence.with_tree(tree.tolist(), labels).with_misc("Confidence", confidence)
        return parsed.with_comment(WINDOWED, "yes" if attention.windowed else None)


def _describe(model: ModelInfo) -> str:
    return model.name + (f" (revision {model.revision[:8]})" if model.revision else "")
