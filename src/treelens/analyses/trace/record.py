"""What tracing runs and reports."""

from pathlib import Path
from typing import Annotated, TypedDict

from treelens.plan.analysis import Analysis, Need, figures, tables
from treelens.plan.layout import Layout
from treelens.plan.setting_types import Count, Text
from treelens.plan.trials import Pair

_HERE = "treelens.analyses.trace"


class Settings(TypedDict):
    kind: Text
    pairs: Count
    top: Count
    controls: Count
    replacement: Annotated[str, {"enum": ["swap", "mean", "zero"]}]
    scoring: Annotated[str, {"enum": ["word", "slot"]}]


def trace_file(layout: Layout, pair: Pair, extension: str) -> str:
    """`tsv` is what `treelens trace -o` writes, and `npz` holds the ranking and its means."""
    return f"{layout.root}/traces/{pair.language}/{pair.model}.{extension}"


def other_languages(layout: Layout, pair: Pair) -> list[Pair]:
    return [other for other in layout.grid.pairs if other.model == pair.model and other != pair]


def _own_scores(layout: Layout) -> list[str]:
    return [layout.scores(*pair, "trace") for pair in layout.grid.pairs]


def _transfer_scores(layout: Layout) -> list[str]:
    pairs = (pair for pair in layout.grid.pairs if other_languages(layout, pair))
    return [layout.scores(*pair, "trace-transfer") for pair in pairs]


def _scores(layout: Layout) -> list[str]:
    return [*_own_scores(layout), *_transfer_scores(layout)]


def _with_effects(layout: Layout) -> list[str]:
    return [*_own_scores(layout), *(trace_file(layout, pair, "tsv") for pair in layout.grid.pairs)]


# fmt: off
_ITEMS = [
    *tables(f"{_HERE}.tables", _own_scores,
        ("trace_heads", "Which heads make the model agree?",
         "Accuracy in percent, intact and with heads changed where the model predicts the "
         "agreeing word. Heads are ranked on the selection's pairs and measured on the test "
         "pairs. “Random” is the median control, and p ranks the loss of margin among the "
         "controls. “Tracking” are the heads with the highest DepAcc for the relation, and "
         "“Shared” counts those that are among the best."),
    ),
    *figures(f"{_HERE}.figures", _with_effects,
        ("trace_effects", "The heads' effects",
         "On the left, the margin that the model would lose if each head alone were changed, as "
         "estimated on the selection; dots mark the best heads. On the right, accuracy with the "
         "best heads changed together, measured exactly, with 95% intervals."),
    ),
    *tables(f"{_HERE}.tables", _scores,
        ("trace_transfer", "Heads found in one language, changed in another",
         "Accuracy on the row's language, with the best heads and the means of the column's. "
         "Only the heads of a language's own have controls, in the table above."),
        needs=[Need(_transfer_scores)]),
]
# fmt: on

ANALYSIS = Analysis(
    name="trace",
    package=_HERE,
    rules=Path(__file__).with_name("rules.smk"),
    sections={"The heads behind agreement": _ITEMS},
    scores=_scores,
    findings=f"{_HERE}.findings:TraceFindings",
    brings=["pairs"],
    settings=Settings,
)
