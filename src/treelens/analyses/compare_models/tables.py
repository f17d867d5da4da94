"""The table that compares models."""

from treelens.analyses.compare_models.record import compared
from treelens.report.run_data import coverage_note
from treelens.report.score import value_of
from treelens.report.table import Cell, Table
from treelens.views.tree_queries import TreeQueries


def models_comparison(run: TreeQueries) -> Table:
    rows: list[list[Cell]] = []
    for setup in compared(run.layout):
        heads = run.head_table(setup)
        shape = [heads[column].nunique() for column in ("layer", "head")]
        depacc = [run.depacc(setup), value_of(run.positional(setup))]
        weighted = [run.trees(setup, "weighted", metric) for metric in ("uas", "las")]
        name, causal = run.settings["models"][setup.model]["name"], run.is_causal(setup)
        ensembles = run.trees(setup, "ensembles")
        rows.append([name, *shape, "yes" if causal else "no", *depacc, ensembles, *weighted])
    columns = ["Model", "Layers", "Heads", "Causal", "DepAcc", "Baseline", "Ensembles UAS"]
    note = coverage_note(run.trees(compared(run.layout)[0], "ensembles"))
    return Table([*columns, "Weighted UAS", "Weighted LAS"], rows, note)
