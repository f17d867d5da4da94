"""A table of many paired tests, corrected for their number."""

from collections.abc import Sequence
from typing import NamedTuple

from treelens.report.table import Cell, Table
from treelens.stats.gaps import Gap, p_text


class Versus(NamedTuple):
    """A gap whose verdict names the better side."""

    gap: Gap
    first: str
    second: str


def gap_table(
    columns: Sequence[str], rows: Sequence[Sequence[Cell | Gap | Versus]], note: str = ""
) -> Table:
    """A `Gap` fills two columns, the difference and p. A `Versus` adds a third, the verdict."""
    tests = sum(isinstance(cell, Gap | Versus) for row in rows for cell in row)

    def expanded(cell: Cell | Gap | Versus) -> list[Cell]:
        if isinstance(cell, Versus):
            return [*expanded(cell.gap), cell.gap.among(tests).better(cell.first, cell.second)]
        if isinstance(cell, Gap):
            return [cell.among(tests).in_points, p_text(cell.among(tests).p)]
        return [cell]

    if tests > 1:
        note += f" Intervals and p are corrected for these {tests} tests (Bonferroni)."
    return Table(
        columns, [[c for cell in row for c in expanded(cell)] for row in rows], note.strip()
    )
