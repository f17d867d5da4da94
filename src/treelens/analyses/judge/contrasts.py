"""Contrasts between the groups of a design, paired by item."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import pandas as pd
import scipy.stats

from treelens.analyses.judge.summary import scored_rows
from treelens.errors import TreelensError, option
from treelens.grammar.groups import groups_of

# With more groups, each is compared with the first alone.
_MOST_CROSSED = 8


@dataclass(frozen=True)
class Contrast:
    """A paired t test on the items' margins. `p_corrected` allows for all of a model's contrasts.

    kind: `groups` for `a` less `b`, `main` for a factor's two levels, or `interaction`
    """

    model: str
    kind: str
    a: str
    b: str
    difference: float
    low: float
    high: float
    t: float
    p: float
    p_corrected: float
    items: int


def contrasts(model: str, rows: pd.DataFrame, by: Sequence[str]) -> list[Contrast]:
    """An item counts in a contrast if it has all of that contrast's groups."""
    rows = scored_rows(rows).dropna(subset="margin")
    if rows.empty:
        return []
    cells = {name: own.groupby("design_item")["margin"].mean() for name, own in groups_of(rows, by)}
    margins = pd.DataFrame(cells)
    compared = [
        each
        for each in combinations(cells, 2)
        if len(cells) <= _MOST_CROSSED or each[0] == margins.columns[0]
    ]
    gaps = [("groups", a, b, margins[a] - margins[b]) for a, b in compared]
    levels = [[name for name, _ in groups_of(rows, [column])] for column in by]
    if list(map(len, levels)) == [2, 2] and len(cells) == 4:
        (aa, ab), (ba, bb) = ([margins[f"{x} × {y}"] for y in levels[1]] for x in levels[0])
        factors = [column.removeprefix("file_") for column in by]
        names = [
            [f"{factor} {level}" for level in own]
            for factor, own in zip(factors, levels, strict=True)
        ]
        gaps += [
            ("main", names[0][0], names[0][1], (aa + ab - ba - bb) / 2),
            ("main", names[1][0], names[1][1], (aa + ba - ab - bb) / 2),
            ("interaction", factors[0], factors[1], (aa - ab) - (ba - bb)),
        ]
    tests = [(kind, a, b, gap.dropna()) for kind, a, b, gap in gaps if gap.count() > 1]
    if len(cells) > 1 and not tests:
        raise TreelensError(
            f"no two items stand in two groups each, so {option('item', 'COLUMN')} pairs nothing"
        )
    results = []
    for kind, a, b, gap in tests:
        test = scipy.stats.ttest_1samp(gap, 0)
        low, high = map(float, test.confidence_interval())
        p, size = float(test.pvalue), (float(gap.mean()), low, high, float(test.statistic))
        results.append(Contrast(model, kind, a, b, *size, p, min(p * len(tests), 1), len(gap)))
    return results
