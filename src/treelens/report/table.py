"""A table, and its TSV, Markdown and LaTeX."""

import csv
import io
import re
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from treelens.report.run_data import Estimate
from treelens.scores.bootstrap import paired_p_value

Cell: TypeAlias = str | int | float | Estimate | None
LATEX_ESCAPES = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"},
}


class Table(NamedTuple):
    """An `Estimate` is shown with its interval, where it has one."""

    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""


def value_of(estimate: Estimate | None) -> float | None:
    return None if estimate is None else estimate.value


def compare(ours: Estimate, baseline: Estimate) -> list[Cell]:
    """Both values, their difference with its interval, and the paired test's p-value."""
    first, second = np.asarray(ours.replicates), np.asarray(baseline.replicates)
    difference = Estimate(ours.value - baseline.value, ours.rows, first - second)
    return [ours.value, baseline.value, difference, f"{paired_p_value(first, second):.3f}"]


def spreadsheet_safe(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    is_formula = re.match(r"[=+@-]", text) and not re.fullmatch(r"[+-]?[\d.]+", text)
    return f"'{text}" if is_formula else text


def escape_latex(text: str) -> str:
    return "".join(LATEX_ESCAPES.get(character, character) for character in text)


def _number(value: float) -> str:
    return f"{round(value, 1) + 0:.1f}"  # adding 0 turns -0.0 into 0.0


def _text(cell: Cell) -> str:
    if isinstance(cell, Estimate):
        bounds = f" [{', '.join(map(_number, cell.bounds))}]" if cell.bounds else ""
        return _number(cell.value) + bounds
    return "–" if cell is None else _number(cell) if isinstance(cell, float) else str(cell)


def _is_numeric(table: Table) -> list[bool]:
    columns = range(len(table.columns))
    return [any(not isinstance(row[i], str | None) for row in table.rows) for i in columns]


def to_tsv(table: Table) -> str:
    """An interval's ends get columns of their own."""
    bounded = [
        any(isinstance(cell := row[i], Estimate) and cell.bounds for row in table.rows)
        for i in range(len(table.columns))
    ]
    lines = [
        [
            name + suffix
            for name, has_bounds in zip(table.columns, bounded, strict=True)
            for suffix in (("", " low", " high") if has_bounds else ("",))
        ]
    ]
    for row in table.rows:
        cells: list[Cell] = []
        for cell, has_bounds in zip(row, bounded, strict=True):
            bounds = cell.bounds if isinstance(cell, Estimate) else None
            cells.append(cell.value if isinstance(cell, Estimate) else cell)
            cells += (bounds or (None, None)) if has_bounds else ()
        lines.append(["" if cell is None else _text(cell) for cell in cells])
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows(map(spreadsheet_safe, line) for line in lines)
    return text.getvalue()


def _escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_<>|$&~]|\](?=\()", lambda match: "\\" + match[0], text)


def to_markdown(table: Table) -> str:
    rule = ["---:" if numeric else "---" for numeric in _is_numeric(table)]
    header, *body = (
        [_escape_markdown(_text(cell)) for cell in row] for row in (table.columns, *table.rows)
    )
    lines = "".join(f"| {' | '.join(line)} |\n" for line in (header, rule, *body))
    return lines + (f"\n{_escape_markdown(table.note)}\n" if table.note else "")


def to_latex(table: Table) -> str:
    """A document that compiles alone; with the standalone package it can also be `\\input`."""
    header, *body = (
        " & ".join(escape_latex(_text(cell)) for cell in row) + r" \\"
        for row in (table.columns, *table.rows)
    )
    alignment = "".join("r" if numeric else "l" for numeric in _is_numeric(table))
    lines = [
        r"\documentclass[border=6pt]{standalone}",
        r"\usepackage[T1]{fontenc}",
        r"\usepackage{booktabs}",
        r"\begin{document}",
        *([f"% {table.note}"] if table.note else []),
        rf"\begin{{tabular}}{{{alignment}}}",
        *(r"\toprule", header, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}",
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"
