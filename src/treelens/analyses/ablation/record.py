"""What ablation runs and reports."""

from pathlib import Path

from treelens.analyses.ablation import plan
from treelens.plan.analysis import Analysis, Need, figures, tables

_HERE = "treelens.analyses.ablation"

# fmt: off
_ITEMS = [
    *figures(f"{_HERE}.figures", plan.scores,
        ("ablation_matrix", "Does the model need the heads?",
         "The change in the mean margin on each paradigm's minimal pairs when a relation's "
         "best heads are removed, as a share of the intact margin. A star marks a loss that "
         "exceeds every control, in which as many random heads of the same layers go."),
    ),
    *tables(f"{_HERE}.tables", plan.scores,
        ("ablation_scores", "Minimal pairs with and without the heads",
         "Accuracy in percent / mean margin in nats: intact, without each relation's best "
         "heads, and the range of its controls' margins. A star marks a loss of margin that "
         "exceeds every control, and lies outside their variation."),
    ),
]
# fmt: on

ANALYSIS = Analysis(
    name="ablation",
    package=_HERE,
    rules=Path(__file__).with_name("rules.smk"),
    sections={"Ablation": _ITEMS},
    scores=plan.scores,
    findings=f"{_HERE}.tables:AblationFindings",
    needs=[Need(plan.scores, "a model in `ablation.language`")],
    pairs=plan.pairs,
    settings=plan.Settings,
)
