"""The options of the commands that work on minimal pairs, or on words."""

from dataclasses import dataclass
from typing import Literal

from treelens.options.declaring import Count, Number, Options, declare

Scoring = Literal["sentence", "word", "slot"]
PhenomenonName = Literal["agreement", "government", "order"]
_SCORING = "Compare whole sentences, the words that differ, or the one piece that differs."


@dataclass(frozen=True, kw_only=True)
class PairFormat(Options):
    """What the user says of a file that does not show which sentence is good."""

    good: str | None = declare(None, "The column of good sentences.", "COLUMN")
    bad: str | None = declare(None, "The column of bad sentences.", "COLUMN")
    layout: Literal["good-first", "bad-first"] | None = declare(
        None, "For a file with no header: which sentence comes first."
    )
    good_when: str | None = declare(
        None,
        "What marks a good row; or, with two sentences on a row, the rows whose good sentence is "
        "in the column of good ones.",
        "COLUMN=VALUE",
    )
    item: str | None = declare(
        None, "The column that says which rows belong to one item.", "COLUMN"
    )
    text: str | None = declare(None, "With a sentence on each row, its column.", "COLUMN")


@dataclass(frozen=True, kw_only=True)
class PairsOptions(Options):
    phenomenon: list[PhenomenonName] | None = declare(None, "Only pairs of this phenomenon.")
    relation: list[str] | None = declare(None, "Only agreement along nsubj, obj, det or amod.")
    feature: list[str] | None = declare(None, "Only agreement in a feature, such as Number.")


@dataclass(frozen=True, kw_only=True)
class Masking(Options):
    pll: Literal["word", "original"] = declare(
        "word", "In a masked model, mask a piece with the rest of its word, or alone."
    )


@dataclass(frozen=True, kw_only=True)
class Grouping(Options):
    by: list[str] | None = declare(None, "Group by this column; several are crossed.", "COLUMN")


@dataclass(frozen=True, kw_only=True)
class JudgeOptions(Masking):
    scoring: Scoring = declare("sentence", _SCORING)
    per: Literal["piece", "character"] | None = declare(
        None, "Divide each log-probability by this length. By default it is the plain sum."
    )
    pairs: Count | None = declare(
        None, "The first N of each paradigm and group that the model can be asked."
    )


@dataclass(frozen=True, kw_only=True)
class HeadSets(Options):
    top: Count = declare(12, "How many of the best heads to change.")
    controls: Number = declare(20, "Sets of random heads from the same layers.")


@dataclass(frozen=True, kw_only=True)
class OtherWeights(Options):
    allow_other_weights: bool = declare(False, "Take a table of heads from another model.")


@dataclass(frozen=True, kw_only=True)
class TraceOptions(HeadSets):
    replacement: Literal["swap", "patch", "mean", "zero"] | None = declare(
        None,
        "Tell a head the other value, give it its output in the bad sentence or its mean, or zero "
        "it. The default is patch where the pairs differ before a shared word, swap where they "
        "have values, and else mean.",
    )
    pairs: Count = declare(200, "The first N of each kind that can be asked, on each side.")
    scoring: Literal["word", "slot"] = declare(
        "word", "Compare the words that differ, or the one piece that differs."
    )
    path: bool = declare(False, "Also map how the feature travels from one word to the other.")


@dataclass(frozen=True, kw_only=True)
class AblateOptions(HeadSets):
    replacement: Literal["mean", "zero", "swap", "patch"] = declare(
        "mean",
        "What replaces a head's output: mean and zero at every position; swap and patch where the "
        "word is predicted, as in trace.",
    )
    keep: bool = declare(False, "Change all the other heads, to test whether these suffice.")
    pairs: Count | None = declare(None, "The first N of each file that can be asked.")
    scoring: Scoring | None = declare(
        None, f"{_SCORING} The default is sentence, or word under swap and patch."
    )


@dataclass(frozen=True, kw_only=True)
class SurprisalOptions(Masking):
    word: str | None = declare(None, "In a table, the column of words.", "COLUMN")
    text: list[str] | None = declare(
        None, "In a table, a column that says which text a row belongs to.", "COLUMN"
    )
    context: Literal["text", "sentence"] = declare("text", "What the model reads before a word.")
    unit: Literal["nats", "bits"] = declare("nats", "Of surprisal and entropy.")
    boundary: Literal["auto", "none"] = declare(
        "auto", "auto charges each word for its own end; none gives the plain sum over its pieces."
    )
