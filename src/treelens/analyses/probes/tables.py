"""The table of probes on hidden states."""

from treelens.analyses.probes.plan import PROBES, configured, embeddings_control
from treelens.analyses.trees.findings import on_methods
from treelens.analyses.trees.queries import TreeQueries
from treelens.plan.trials import Pair
from treelens.report.estimate import mean_of, value_of
from treelens.report.findings import Statement
from treelens.report.table import Cell, Table

_METRICS = ("uas", "las")


class ProbeFindings(TreeQueries):
    def methods(self) -> list[Statement]:
        """Those under the config's `methods` are named with the trees."""
        further = on_methods("We also fitted", PROBES, self.grid.heads)
        return [] if configured(self.grid) else [further]


def probes_methods(run: TreeQueries) -> Table:
    rows = [_row(run, pair, method) for pair in run.grid.pairs for method in ("weighted", *PROBES)]
    if len(pairs := run.grid.multilingual) > 1:
        for method in ("weighted", *PROBES):
            uas, las = (mean_of(run.trees(pair, method, m) for pair in pairs) for m in _METRICS)
            if uas:
                covered = [uas.total("sentences"), uas.total("words")]
                name = f"mean of {len(pairs)}"
                rows.append([name, pairs[0].model, method, None, uas, las, *[None] * 3, *covered])
    columns = ["Language", "Model", "Method", "Layer", "UAS", "LAS", "UUAS without punctuation"]
    return Table(
        [*columns, "Untrained UAS", "Embeddings UAS", "Sentences", "Words"], [r for r in rows if r]
    )


def _row(run: TreeQueries, pair: Pair, method: str) -> list[Cell]:
    uas, las = (run.trees(pair, method, metric) for metric in _METRICS)
    if uas is None:
        return []
    others = [
        run.trees(pair, method, "uuas_no_punct"),
        run.trees(run.control(pair, "random"), method),
    ]
    others.append(run.trees(pair, embeddings_control(method)) if method in PROBES else None)
    scores = [uas, las, *map(value_of, others)]
    return [*pair, method, uas["layer"], *scores, uas["sentences"], uas["words"]]
