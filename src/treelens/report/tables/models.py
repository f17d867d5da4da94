"""The table that compares models."""

from treelens.report.estimate import value_of
from treelens.report.run_data import RunData, coverage_note
from treelens.report.table import Cell, Table


def models_comparison(run: RunData) -> Table:
    rows: list[list[Cell]] = []
    for pair in run.grid.compared:
        heads = run.heads(pair)
        shape = [heads[column].nunique() for column in ("layer", "head")]
        depacc = [run.depacc(pair), value_of(run.positional(pair))]
        weighted = [run.trees(pair, "weighted", metric) for metric in ("uas", "las")]
        name, causal = run.settings["models"][pair.model]["name"], run.is_causal(pair)
        rows.append(
            [
                name,
                *shape,
                "yes" if causal else "no",
                *depacc,
                run.trees(pair, "ensembles"),
                *weighted,
            ]
        )
    columns = ["Model", "Layers", "Heads", "Causal", "DepAcc", "Baseline", "Ensembles UAS"]
    note = coverage_note(run.trees(run.grid.compared[0], "ensembles"))
    return Table([*columns, "Weighted UAS", "Weighted LAS"], rows, note)
