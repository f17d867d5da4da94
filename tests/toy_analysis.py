"""An analysis from outside the package: how many pieces a model makes of a word."""

from pathlib import Path

from treelens.plan.analysis import Analysis, figures, tables
from treelens.registry import register
from treelens.report.findings import Caveat, Findings, Statement
from treelens.report.table import Table


class Fertility(Findings):
    def caveats(self, rows):
        return [Caveat(row["model"], "pieces are no morphemes") for row in rows]

    def methods(self):
        return [Statement("We counted pieces.", ["@misc{toy, title = {Pieces}}"])]


def fertility_table(run):
    rows = [[*pair, run.estimate(pair, metric="pieces")] for pair in run.grid.setups]
    return Table(["Language", "Model", "Pieces"], rows)


def fertility_figure(run):
    from treelens.report.style import new_figure

    figure = new_figure(3, 2)
    figure.subplots().bar(run.frame["model"].tolist(), run.frame["value"])
    return figure


def scores(layout):
    return [layout.scores(*pair, "fertility") for pair in layout.grid.setups]


ITEMS = [
    *tables(__name__, scores, ("fertility_table", "Pieces", "In the test set.")),
    *figures(__name__, scores, ("fertility_figure", "Pieces, drawn", "In the test set.")),
]
RULES = Path(__file__).with_suffix(".smk")
register(Analysis("fertility", {"Fertility": ITEMS}, scores, f"{__name__}:Fertility", RULES))
