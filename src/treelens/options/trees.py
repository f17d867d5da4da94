"""The options of ranking heads, selecting a parser, and reducibility."""

from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec

from treelens.defaults import (
    ENSEMBLE_SIZE,
    PHRASE_SENTENCE_WORDS,
    REDUCIBILITY_EXPONENT,
    SELECTION_SENTENCES,
)
from treelens.options.declaring import Count, Options, declare
from treelens.registry import BUILT_IN_METHODS

Exponent = Annotated[float, msgspec.Meta(ge=0, le=10)]


@dataclass(frozen=True, kw_only=True)
class Labels(Options):
    scheme: Literal["ud", "sud"] | None = declare(
        None, "sud keeps labels whole. By default the labels decide."
    )


@dataclass(frozen=True, kw_only=True)
class HeadsOptions(Labels):
    sentences: Count | None = declare(None, "Take the first N of each treebank.")
    relation: list[str] | None = declare(None, "Only these relations, such as obj or nsubj:pass.")


@dataclass(frozen=True, kw_only=True)
class SelectOptions(Labels):
    method: str | None = declare(
        None,
        f"{', '.join(BUILT_IN_METHODS)}. ensembles is the paper's, and needs the gold root; "
        "weighted, the default, gives the best trees from attention.",
    )
    sentences: Count | None = declare(
        None, f"How many to select on; by default {SELECTION_SENTENCES:,}."
    )
    seed: int | None = declare(None, "Sample the sentences, in place of taking the first.")
    heads: Count = declare(ENSEMBLE_SIZE, "Heads in an ensemble.")
    tokenizer: bool = declare(False, "Also train a tokenizer on the treebank's text.")


@dataclass(frozen=True, kw_only=True)
class DeletionOptions(Options):
    layers: list[int] | None = declare(
        None, "The layers to average, from 0 or from -1; by default the last four."
    )
    exponent: Exponent = declare(REDUCIBILITY_EXPONENT, "Of a span's length, in Algorithm D.")
    longest_phrase: Count | None = declare(None, "In words, for Algorithm D.")
    longest_sentence: Count = declare(
        PHRASE_SENTENCE_WORDS, "Under Algorithm D, a longer sentence gets the tree of Algorithm R."
    )


@dataclass(frozen=True, kw_only=True)
class ReducibilityOptions(DeletionOptions):
    algorithm: Literal["r", "d"] = declare("r", "r scores words; d scores phrases too.")
    reducible_punct: bool = declare(False, "Build trees as if punctuation scored 0.")
