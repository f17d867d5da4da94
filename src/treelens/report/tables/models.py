"""The table that compares models."""

import numpy as np

from treelens.files import read_json
from treelens.report.run_data import RunData, coverage_note
from treelens.report.table import Cell, Table, value_of
from treelens.treebank.labels import DIRECTIONS, NON_CLAUSAL


def models_comparison(run: RunData) -> Table:
    rows: list[list[Cell]] = []
    for pair in run.grid.compared:
        head_map = read_json(run.layout.head_map(*pair))
        layers, heads = np.shape(head_map["depacc"]["all"]["d2p"])
        both = ([value_of(run.depacc(pair, r, d)) for d in DIRECTIONS] for r in NON_CLAUSAL)
        # In a causal model the two directions see disjoint arcs, so their hits add up.
        combine = np.sum if head_map["causal"] else np.max
        depacc = float(np.mean([combine(np.array(own)) for own in both if None not in own]))
        scores = [
            run.trees(pair, "ensembles"),
            *(run.trees(pair, "weighted", m) for m in ("uas", "las")),
        ]
        name = run.settings["models"][pair.model]["name"]
        rows.append([name, layers, heads, "yes" if head_map["causal"] else "no", depacc, *scores])
    columns = ["Model", "Layers", "Heads", "Causal", "DepAcc", "Ensembles UAS", "Weighted UAS"]
    note = coverage_note(run.trees(run.grid.compared[0], "ensembles"))
    return Table([*columns, "Weighted LAS"], rows, note)
