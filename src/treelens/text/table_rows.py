"""The rows of a table, as it is typed or as a spreadsheet saves it."""

import csv
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from treelens.errors import Fault, InputError, TreelensError
from treelens.files import PathLike
from treelens.treebank.encoding import read_lines, split_lines
from treelens.treebank.spreadsheet import without_protection

SEPARATORS = "\t;,|"
# A title, or a spreadsheet's `sep=`, may stand above the header.
_LINES_ABOVE_HEADER = 10

NumberedRow = tuple[int, dict[str, str]]


class TextTable(NamedTuple):
    """Each row comes with its line in the file."""

    columns: list[str]
    rows: list[NumberedRow]


def plain_name(name: str) -> str:
    return name.strip().lower().replace(" ", "_").replace("-", "_")


def column_named(name: str, columns: Sequence[str]) -> str | None:
    """The column of that name, in any letter case if none has it exactly."""
    alike = (column for column in columns if plain_name(column) == plain_name(name))
    return name if name in columns else next(alike, None)


def is_workbook(path: PathLike) -> bool:
    return Path(path).suffix.lower() in (".xlsx", ".xlsm")


def table_lines(path: PathLike) -> list[str]:
    """The lines of a text file, or an Excel file's sheets one after the other, between tabs."""
    if not is_workbook(path):
        return read_lines(path)
    try:
        sheets = pd.read_excel(path, None, header=None, dtype=str, keep_default_na=False).values()
    except Exception as error:  # openpyxl passes on the errors of zipfile and of its XML parser
        raise TreelensError(f"cannot read {path} as an Excel file: {error}") from None
    # Beside tables, a sheet of one column holds notes.
    tables = [sheet for sheet in sheets if sheet.shape[1] > 1] or sheets
    return split_lines("".join(each.to_csv(sep="\t", header=False, index=False) for each in tables))


def cells_in(line: str, separator: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=separator, skipinitialspace=separator != "\t"))
    return [line]


def first_row(lines: Sequence[str]) -> tuple[list[str], str]:
    """Its cells, and the separator that gives it most."""
    line = next((each for each in lines if each.strip() and not each.startswith("sep=")), "")
    return max(((cells_in(line, each), each) for each in SEPARATORS), key=lambda row: len(row[0]))


def parse_table(
    lines: Sequence[str], source: str, is_header: Callable[[list[str]], object]
) -> TextTable | None:
    """None if no line near the top is a header.

    A later header starts a table that was joined on.
    """
    filled = [number for number, line in enumerate(lines) if line.strip(f" {SEPARATORS}")]
    for start in filled[:_LINES_ABOVE_HEADER]:
        for separator in SEPARATORS:
            if is_header([cell.strip() for cell in cells_in(lines[start], separator)]):
                return _table(_split_rows(lines, start, separator, source), source, is_header)
    return None


def _split_rows(
    lines: Sequence[str], start: int, separator: str, source: str
) -> list[tuple[int, list[str]]]:
    """A quotation mark joins lines only where they are not whole rows by themselves."""
    width, rows, place = len(cells_in(lines[start], separator)), [], start
    while place < len(lines):
        rest = (f"{lines[number]}\n" for number in range(place, len(lines)))
        reader = csv.reader(rest, delimiter=separator, strict=True, skipinitialspace=True)
        typed = lines[place].split(separator)
        try:
            cells, length = next(reader), reader.line_num
        except csv.Error as error:
            if separator != "\t" and len(typed) != width:
                fault = Fault(place + 1, f"a quotation mark is out of place: {error}")
                raise InputError(source, [fault]) from None
            cells, length = typed, 1
        spanned = lines[place : place + length]
        are_whole = all(line.count(separator) == width - 1 for line in spanned)
        if are_whole and (len(cells) != width or length > 1):
            cells, length = typed, 1
        rows.append((place + 1, cells))
        place += length
    return rows


def _table(
    rows: list[tuple[int, list[str]]], source: str, is_header: Callable[[list[str]], object]
) -> TextTable:
    names = [without_protection(cell.strip()) for cell in rows[0][1]]
    if repeated := [name for name in names if name and names.count(name) > 1]:
        raise TreelensError(f"{source} has two columns named {repeated[0]}: rename one")
    table, faults = TextTable(list(filter(None, names)), []), []
    column_names = set(map(plain_name, table.columns))
    for number, given in rows[1:]:
        cells = [without_protection(cell.strip()) for cell in given]
        names_in_row = sum(plain_name(cell) in column_names for cell in cells)
        if names_in_row > 1 and is_header(cells):
            names = [column_named(cell, table.columns) or cell for cell in cells]
        elif any(cells[len(names) :]):
            faults.append(Fault(number, "too many columns: quote a cell that holds the separator"))
        elif any(cells):
            table.rows.append((number, {k: v for k, v in zip(names, cells, strict=False) if k}))
    if faults:
        raise InputError(source, faults[:20])
    return table
