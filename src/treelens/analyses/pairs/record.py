"""What the making of minimal pairs runs and reports."""

from treelens.plan.analysis import Analysis, tables
from treelens.plan.layout import PAIR_ROLES, Layout

_HERE = "treelens.analyses.pairs"


def scores(layout: Layout) -> list[str]:
    return [layout.yield_file(language) for language in layout.grid.languages]


# fmt: off
_ITEMS = tables(f"{_HERE}.findings", scores,
    ("pairs_yield", "The minimal pairs",
     "A pair is a sentence of the treebank, and the same sentence with one word in a wrong form or "
     "place. An example has the good words, and after a star the bad ones. An arc is left out "
     "where the changed sentence might still be grammatical, or the treebanks have no other form."),
)
# fmt: on

ANALYSIS = Analysis(
    name="pairs",
    order=4,
    sections={"Minimal pairs": _ITEMS},
    scores=scores,
    findings=f"{_HERE}.findings:PairFindings",
    brings=["judge"],
    roles=PAIR_ROLES,
)
