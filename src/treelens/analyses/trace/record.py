"""What tracing runs and reports."""

from dataclasses import dataclass

from treelens.options.declaring import declare
from treelens.options.grammar import TraceOptions
from treelens.plan.analysis import Analysis, Need, figures, tables
from treelens.plan.layout import Layout
from treelens.plan.trials import Setup

_HERE = "treelens.analyses.trace"


@dataclass(frozen=True, kw_only=True)
class TraceSettings(TraceOptions):
    kind: str = declare("nsubj_Number", "The kind of pair to trace.")


def trace_file(layout: Layout, setup: Setup, extension: str) -> str:
    """`tsv` is what `treelens trace -o` writes, and `npz` holds the ranking and its means."""
    return f"{layout.root}/traces/{setup.language}/{setup.model}.{extension}"


def other_languages(layout: Layout, setup: Setup) -> list[Setup]:
    return [other for other in layout.grid.setups if other.model == setup.model and other != setup]


def _own_scores(layout: Layout) -> list[str]:
    return [layout.scores(*setup, "trace") for setup in layout.grid.setups]


def _transfer_scores(layout: Layout) -> list[str]:
    setups = (setup for setup in layout.grid.setups if other_languages(layout, setup))
    return [layout.scores(*setup, "trace-transfer") for setup in setups]


def _scores(layout: Layout) -> list[str]:
    return [*_own_scores(layout), *_transfer_scores(layout)]


def _with_effects(layout: Layout) -> list[str]:
    return [
        *_own_scores(layout),
        *(trace_file(layout, setup, "tsv") for setup in layout.grid.setups),
    ]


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
    order=6,
    question="Which heads make it agree?",
    sections={"The heads behind agreement": _ITEMS},
    scores=_scores,
    findings=f"{_HERE}.findings:TraceFindings",
    brings=["pairs"],
    settings=TraceSettings,
)
