"""The table that compares models."""

from treelens.analyses.compare_models.record import compared
from treelens.analyses.heads.table_file import heads_of
from treelens.analyses.trees.queries import TreeQueries
from treelens.report.estimate import value_of
from treelens.report.run_data import coverage_note
from treelens.report.table import Cell, Table


def models_comparison(run: TreeQueries) -> Table:
    rows: list[list[Cell]] = []
    for pair in compared(run.layout):
        heads = heads_of(run, pair)
        shape = [heads[column].nunique() for column in ("layer", "head")]
        depacc = [run.depacc(pair), value_of(run.positional(pair))]
        weighted = [run.trees(pair, "weighted", metric) for metric in ("uas", "las")]
        name, causal = run.settings["models"][pair.model]["name"], run.is_causal(pair)
        ensembles = run.trees(pair, "ensembles")
        rows.append([name, *shape, "yes" if causal else "no", *depacc, ensembles, *weighted])
    columns = ["Model", "Layers", "Heads", "Causal", "DepAcc", "Baseline", "Ensembles UAS"]
    note = coverage_note(run.trees(compared(run.layout)[0], "ensembles"))
    return Table([*columns, "Weighted UAS", "Weighted LAS"], rows, note)
