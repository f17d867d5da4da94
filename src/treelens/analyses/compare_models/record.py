"""What the comparison of models runs and reports. It uses the rules of trees and of heads."""

from treelens.plan.analysis import Analysis, figures, tables
from treelens.plan.layout import Layout
from treelens.plan.score_files import scores_of
from treelens.plan.trials import Setup

_HERE = "treelens.analyses.compare_models"


def compared(layout: Layout) -> list[Setup]:
    language = layout.grid.focus.language
    named = [Setup(language, model) for model in layout.settings["compared_models"]]
    return named or [setup for setup in layout.grid.setups if setup.language == language]


def _inputs(layout: Layout) -> list[str]:
    setups = compared(layout)
    return [*scores_of(layout, setups), *(layout.head_table(*setup) for setup in setups)]


# fmt: off
_ITEMS = [
    *tables(f"{_HERE}.tables", _inputs,
        ("models_comparison", "Models compared",
         "DepAcc is that of ensembles, as in every other table: the mean over the relations, with "
         "both directions together. Read it against its own baseline. Ensembles get the gold root; "
         "weighted heads do not."),
    ),
    *figures(f"{_HERE}.figures", _inputs,
        ("models_by_layer", "DepAcc by layer",
         "In each layer, the best head for each relation and direction is chosen on the selection "
         "data and scored on the test data. A line is their mean over the relations, and its "
         "band the mean of their 95% intervals. The grey bar reaches up to the positional "
         "baseline."),
    ),
]
# fmt: on

ANALYSIS = Analysis(
    name="compare_models",
    order=8,
    sections={"Models compared": _ITEMS},
    findings="treelens.views.tree_queries:TreeQueries",
    setups=compared,
)
