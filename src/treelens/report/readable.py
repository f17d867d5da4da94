"""A table as people read it, on a page or in a paper. Programs get it whole, as TSV."""

from collections.abc import Callable

from treelens.report.table import Cell, Table, cell_text

# In a table of one row nothing changes, and only these move.
_SETTING = ("Language", "Test set", "Causal")


def with_names(table: Table, language_name: Callable[[str], str]) -> Table:
    """Languages get their names in place of their codes, and models their short names."""

    def named(column: str, cell: Cell) -> Cell:
        if not isinstance(cell, str):
            return cell
        if column == "Language":
            return language_name(cell)
        return cell.rstrip("/").rpartition("/")[2] if column.startswith("Model") else cell

    return table._replace(rows=[list(map(named, table.columns, row)) for row in table.rows])


def for_reading(table: Table, language_name: Callable[[str], str]) -> Table:
    """With names. A column that never changes moves to the note."""
    rows = with_names(table, language_name).rows
    constant = [
        number
        for number, cells in enumerate(zip(*rows, strict=True))
        # Scores stay, since they are what the table is for.
        if all(isinstance(cell, str | int | None) and cell == cells[0] for cell in cells)
    ]
    if len(rows) == 1:
        constant = [number for number in constant if table.columns[number] in _SETTING]
    if not rows or len(constant) == len(table.columns):
        return table._replace(rows=rows)
    kept = [number for number in range(len(table.columns)) if number not in constant]
    same = [
        f"{table.columns[n]}: {cell_text(rows[0][n])}" for n in constant if rows[0][n] is not None
    ]
    opening = "The same in every row: " if len(rows) > 1 else ""
    note = f"{opening}{'; '.join(same)}. {table.note}".strip() if same else table.note
    columns = [table.columns[number] for number in kept]
    return table._replace(columns=columns, rows=[[row[n] for n in kept] for row in rows], note=note)
