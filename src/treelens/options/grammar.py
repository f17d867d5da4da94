"""The options of the commands that work on minimal pairs."""

from dataclasses import dataclass
from typing import Literal

from treelens.options.declaring import Count, Number, Options, declare

Scoring = Literal["sentence", "word", "slot"]
_SCORING = "Compare whole sentences, the words that differ, or the one piece that differs."


@dataclass(frozen=True, kw_only=True)
class PairFormat(Options):
    """What the user says of a file that does not show which sentence is good."""

    good: str | None = declare(None, "The column of good sentences.", "COLUMN")
    bad: str | None = declare(None, "The column of bad sentences.", "COLUMN")
    layout: Literal["good-first", "bad-first"] | None = declare(
        None, "For a file with no header: which sentence comes first."
    )


@dataclass(frozen=True, kw_only=True)
class PairsOptions(Options):
    relation: list[str] | None = declare(None, "Only agreement along nsubj, det or amod.")
    feature: list[str] | None = declare(None, "Only agreement in a feature, such as Number.")


@dataclass(frozen=True, kw_only=True)
class Masking(Options):
    pll: Literal["word", "original"] = declare(
        "word", "In a masked model, mask a piece with the rest of its word, or alone."
    )


@dataclass(frozen=True, kw_only=True)
class JudgeOptions(Masking):
    scoring: Scoring = declare("sentence", _SCORING)
    pairs: Count | None = declare(None, "The first N of each paradigm that the model can be asked.")


@dataclass(frozen=True, kw_only=True)
class HeadSets(Options):
    top: Count = declare(12, "How many of the best heads to change.")
    controls: Number = declare(20, "Sets of random heads from the same layers.")


@dataclass(frozen=True, kw_only=True)
class TraceOptions(HeadSets):
    replacement: Literal["swap", "mean", "zero"] | None = declare(
        None,
        "Tell a head the other value, give it its mean, or zero it. The default is swap where the "
        "pairs have values, and else mean.",
    )
    pairs: Count = declare(200, "The first N of each kind that can be asked, on each side.")
    scoring: Literal["word", "slot"] = declare(
        "word", "Compare the words that differ, or the one piece that differs."
    )


@dataclass(frozen=True, kw_only=True)
class AblateOptions(HeadSets):
    replacement: Literal["zero", "mean"] = declare("zero", "What replaces a head's output.")
    pairs: Count | None = declare(None, "The first N of each file that can be asked.")
    scoring: Scoring = declare("sentence", _SCORING)
