"""What the probes on hidden states run and report."""

from treelens.analyses.probes import plan
from treelens.plan.analysis import Analysis, figures, tables
from treelens.plan.layout import Layout
from treelens.plan.score_files import tree_scores

_HERE = "treelens.analyses.probes"


def _inputs(layout: Layout) -> list[str]:
    return [*tree_scores(layout), *plan.scores(layout)]


# fmt: off
_ITEMS = [
    *tables(f"{_HERE}.tables", _inputs,
        ("probes_methods", "Probes on hidden states",
         "No gold root. A probe's layer is the block whose output it reads, chosen on held-out "
         "selection sentences. The controls fit the same probe on an untrained copy of the "
         "model, and on the embeddings alone. Weighted heads read only attention."),
    ),
    *figures(f"{_HERE}.figures", _inputs,
        ("probes_by_layer", "UAS by layer",
         "Each point is fitted on one layer alone and scored on the test data, with no gold "
         "root: a probe on the block's output, or the block's best heads by the method "
         "“tree”. Bands are 95% intervals. No layer is chosen from this figure."),
    ),
]
# fmt: on

ANALYSIS = Analysis(
    name="probes",
    order=9,
    sections={"Hidden states": _ITEMS},
    scores=plan.scores,
    findings=f"{_HERE}.tables:ProbeFindings",
    by_default=lambda layout: plan.configured(layout.grid),
    brings=["trees"],
)
