"""What the analysis of single heads runs and reports."""

from pathlib import Path

from treelens.analyses.trees.plan import STUDY
from treelens.plan.analysis import Analysis, figures, tables
from treelens.plan.layout import Layout
from treelens.plan.trials import EVALUATION

_HERE = "treelens.analyses.heads"


def _head_tables(layout: Layout) -> list[str]:
    """With the rows of DepAcc, which share their sentences and so their caveats."""
    pairs = layout.grid.pairs
    return [path for p in pairs for path in (layout.head_table(*p), layout.scores(*p, "depacc"))]


def _files(layout: Layout) -> list[str]:
    stores = (path for pair in layout.grid.pairs for path in layout.store(pair, EVALUATION))
    return [*(layout.head_table(*pair) for pair in layout.grid.pairs), *stores]


# fmt: off
_ITEMS = [
    *figures(f"{_HERE}.figures", _head_tables,
        ("study_by_layer", "DepAcc by layer",
         "In each layer, the best head for each relation and direction is chosen on the "
         "selection data and scored on the test data. The line is their mean over the "
         "relations, and its dashed twin the positional baseline."),
        needs=[STUDY]),
    *tables(f"{_HERE}.findings", _head_tables,
        ("study_heads", "The best head for each relation",
         "Chosen on the selection data and scored on the test data, for the commonest "
         "relations as the treebank has them. Layers and heads count from 0. In d2p the "
         "dependent attends to its parent, and in p2d the reverse."),
        needs=[STUDY]),
]
# fmt: on

ANALYSIS = Analysis(
    name="heads",
    package=_HERE,
    rules=Path(__file__).with_name("rules.smk"),
    sections={"Models and controls": _ITEMS},
    findings=f"{_HERE}.findings:HeadFindings",
    files=_files,
    by_default=lambda layout: True,
)
