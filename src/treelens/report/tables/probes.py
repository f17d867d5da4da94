"""The table of probes on hidden states."""

from treelens.plan.studies import embeddings_control
from treelens.plan.trials import PROBES, Pair
from treelens.report.estimate import mean_of, value_of
from treelens.report.run_data import RunData
from treelens.report.table import Cell, Table

_METRICS = ("uas", "las")


def probes_methods(run: RunData) -> Table:
    rows = [_row(run, pair, method) for pair in run.grid.pairs for method in ("weighted", *PROBES)]
    if len(pairs := run.grid.multilingual) > 1:
        for method in ("weighted", *PROBES):
            uas, las = (mean_of(run.trees(pair, method, m) for pair in pairs) for m in _METRICS)
            if uas:
                covered = [sum(row[key] for row in uas.rows) for key in ("sentences", "words")]
                name = f"mean of {len(pairs)}"
                rows.append([name, pairs[0].model, method, None, uas, las, *[None] * 3, *covered])
    columns = ["Language", "Model", "Method", "Layer", "UAS", "LAS", "UUAS without punctuation"]
    return Table(
        [*columns, "Untrained UAS", "Embeddings UAS", "Sentences", "Words"], [r for r in rows if r]
    )


def _row(run: RunData, pair: Pair, method: str) -> list[Cell]:
    uas, las = (run.trees(pair, method, metric) for metric in _METRICS)
    if uas is None:
        return []
    others = [
        run.trees(pair, method, "uuas_no_punct"),
        run.trees(run.control(pair, "random"), method),
    ]
    others.append(run.trees(pair, embeddings_control(method)) if method in PROBES else None)
    return [
        *pair,
        method,
        uas["layer"],
        uas,
        las,
        *map(value_of, others),
        uas["sentences"],
        uas["words"],
    ]
