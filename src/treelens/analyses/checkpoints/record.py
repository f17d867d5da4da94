"""What the analysis of training checkpoints runs and reports."""

from treelens.plan.analysis import Analysis, figures, tables
from treelens.plan.layout import Layout
from treelens.plan.needs import CHECKPOINTS
from treelens.plan.score_files import series_setups
from treelens.plan.trials import Setup

_HERE = "treelens.analyses.checkpoints"


def heads_at(layout: Layout, setup: Setup, step: object) -> str:
    return f"{layout.root}/checkpoints/{setup.language}/{setup.model}/heads-{step}.tsv"


def _steps(layout: Layout) -> list[tuple[Setup, int]]:
    return [(setup, step) for setup in layout.grid.setups for step in layout.series(setup.model)]


def _scores(layout: Layout) -> list[str]:
    return [layout.scores(*setup, f"checkpoint-{step}") for setup, step in _steps(layout)]


def _inputs(layout: Layout) -> list[str]:
    final = (layout.head_table(*setup) for setup in series_setups(layout))
    return [*_scores(layout), *(heads_at(layout, *step) for step in _steps(layout)), *final]


# fmt: off
_ITEMS = [
    *tables(f"{_HERE}.tables", _scores,
        ("checkpoints_scores", "Scores through training",
         "Heads are selected anew at each step. DepAcc is that of ensembles, in the mean and "
         "for each relation; ensembles get the gold root, and weighted heads do not."),
    ),
    *figures(f"{_HERE}.figures", _inputs,
        ("checkpoints_curves", "DepAcc and UAS against the step",
         "Heads are selected anew at each step. Bands are 95% intervals, which single relations "
         "lack. Dashed lines are the positional baseline, or for UAS the better chain with the "
         "same kind of root."),
        ("checkpoints_final_heads", "The final model's best heads, back through training",
         "Each panel follows the one head that is best for the relation in the model that the "
         "series belongs to. Bands are 95% intervals, and dashed lines the baseline."),
    ),
]
# fmt: on

ANALYSIS = Analysis(
    name="checkpoints",
    order=10,
    sections={"Checkpoints": _ITEMS},
    scores=_scores,
    findings="treelens.views.checkpoint_queries:CheckpointFindings",
    needs=[CHECKPOINTS],
    by_default=series_setups,
    setups=series_setups,
)
