"""What ablation runs and reports."""

from treelens.analyses.ablation import plan
from treelens.plan.analysis import Analysis, Need, figures, tables

_HERE = "treelens.analyses.ablation"

# fmt: off
_ITEMS = [
    *figures(f"{_HERE}.figures", plan.scores,
        ("ablation_matrix", "Does the model need the heads?",
         "The change in the mean margin on each paradigm's minimal pairs when a relation's "
         "best heads are removed, as a share of the intact margin. A star marks a loss that "
         "exceeds those of random sets from the same layers (p ≤ 0.05, not corrected for the "
         "number of cells)."),
    ),
    *tables(f"{_HERE}.tables", plan.scores,
        ("ablation_scores", "Minimal pairs with and without the heads",
         "Accuracy in percent / mean margin in nats, intact and without the heads that have the "
         "highest DepAcc for a relation; then the range of the margins without random sets from "
         "the same layers. The p ranks the loss among those, and a star marks one that "
         "exceeds them."),
    ),
    *tables(f"{_HERE}.tables",
        lambda layout: [layout.head_table(*setup) for setup in plan.setups(layout)],
        ("ablation_heads", "The heads that were removed",
         "Each as layer-head, with its DepAcc on the test data. A dagger marks a head that does "
         "not surely beat the positional baseline."),
    ),
]
# fmt: on

ANALYSIS = Analysis(
    name="ablation",
    order=11,
    sections={"Ablation": _ITEMS},
    scores=plan.scores,
    findings=f"{_HERE}.tables:AblationFindings",
    needs=[Need(plan.scores, "a model in `ablation.language`")],
    setups=plan.setups,
    settings=plan.AblationSettings,
)
