"""What the analysis of training checkpoints runs and reports."""

from pathlib import Path

from treelens.plan.analysis import Analysis, Need, figures, tables
from treelens.plan.layout import Layout
from treelens.plan.trials import Pair

_HERE = "treelens.analyses.checkpoints"


def series_pairs(layout: Layout) -> list[Pair]:
    return [pair for pair in layout.grid.pairs if layout.series(pair.model)]


def heads_at(layout: Layout, pair: Pair, step: object) -> str:
    return f"{layout.root}/checkpoints/{pair.language}/{pair.model}/heads-{step}.tsv"


def _steps(layout: Layout) -> list[tuple[Pair, int]]:
    return [(pair, step) for pair in layout.grid.pairs for step in layout.series(pair.model)]


def _scores(layout: Layout) -> list[str]:
    return [layout.scores(*pair, f"checkpoint-{step}") for pair, step in _steps(layout)]


def _inputs(layout: Layout) -> list[str]:
    final = (layout.head_table(*pair) for pair in series_pairs(layout))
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
    package=_HERE,
    rules=Path(__file__).with_name("rules.smk"),
    sections={"Checkpoints": _ITEMS},
    scores=_scores,
    findings=f"{_HERE}.tables:CheckpointFindings",
    needs=[Need(series_pairs, "a model with `checkpoints`")],
    by_default=series_pairs,
    pairs=series_pairs,
)
