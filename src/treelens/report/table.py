"""A table, and its TSV, Markdown, LaTeX, HTML and plain text."""

import csv
import io
import math
import re
import textwrap
from collections.abc import Sequence
from html import escape
from typing import NamedTuple, TypeAlias

from treelens.report.estimate import Estimate
from treelens.treebank.spreadsheet import spreadsheet_safe


class Interval(NamedTuple):
    value: float
    low: float
    high: float

    @property
    def bounds(self) -> tuple[float, float] | None:
        return None if math.isnan(self.low) else (self.low, self.high)


Cell: TypeAlias = str | int | float | Estimate | Interval | None
LATEX_ESCAPES = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"},
}


class Table(NamedTuple):
    """The caption, the note and the warnings go wherever the table goes."""

    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    caption: str = ""
    warnings: Sequence[str] = ()

    @property
    def paragraphs(self) -> list[str]:
        texts = (self.caption, self.note, " ".join(self.warnings))
        return [" ".join(text.split()) for text in texts if text]


def listed(parts: Sequence[str]) -> str:
    return parts[0] if len(parts) == 1 else f"{'; '.join(parts[:-1])}; and {parts[-1]}"


def escape_latex(text: str) -> str:
    return "".join(LATEX_ESCAPES.get(character, character) for character in text)


def _number(value: float) -> str:
    # Adding 0 turns -0.0 into 0.0.
    return "–" if math.isnan(value) else f"{round(value, 1) + 0:.1f}"


def _text(cell: Cell) -> str:
    if isinstance(cell, Estimate | Interval):
        bounds = f" [{', '.join(map(_number, cell.bounds))}]" if cell.bounds else ""
        return _number(cell.value) + bounds
    return "–" if cell is None else _number(cell) if isinstance(cell, float) else str(cell)


def _is_numeric(table: Table) -> list[bool]:
    columns = range(len(table.columns))
    return [any(not isinstance(row[i], str | None) for row in table.rows) for i in columns]


def to_tsv(table: Table) -> str:
    """An interval's ends get columns of their own. A TSV has no notes, so warnings get one too."""
    if table.warnings:
        warned = [[*row, " ".join(table.warnings)] for row in table.rows]
        table = Table([*table.columns, "Warnings"], warned)
    bounded = [
        any(isinstance(cell := row[i], Estimate | Interval) and cell.bounds for row in table.rows)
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
            bounds = cell.bounds if isinstance(cell, Estimate | Interval) else None
            cells.append(cell.value if isinstance(cell, Estimate | Interval) else cell)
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
    return lines + "".join(f"\n{_escape_markdown(text)}\n" for text in table.paragraphs)


def to_html(table: Table) -> str:
    numeric = _is_numeric(table)

    def line(tag: str, row: Sequence[Cell]) -> str:
        starts = [f'<{tag} class="number">' if is_number else f"<{tag}>" for is_number in numeric]
        cells = (f"{start}{escape(_text(c))}</{tag}>" for start, c in zip(starts, row, strict=True))
        return f"<tr>{''.join(cells)}</tr>\n"

    body = "".join(line("td", row) for row in table.rows)
    notes = f'<p class="note">{escape(table.note)}</p>' if table.note else ""
    notes += "".join(f'<p class="warning">{escape(text)}</p>' for text in table.warnings)
    grid = f"<table><thead>{line('th', table.columns)}</thead><tbody>{body}</tbody></table>"
    return f'<div class="scroll" tabindex="0">{grid}</div>{notes}\n'


def to_text(table: Table) -> str:
    texts = [[_text(cell) for cell in row] for row in (table.columns, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    justify = [str.rjust if numeric else str.ljust for numeric in _is_numeric(table)]
    lines = [
        "  ".join(pad(text, n) for pad, text, n in zip(justify, row, widths, strict=True)).rstrip()
        for row in texts
    ]
    return "\n".join([*lines, *(textwrap.fill(text, 100) for text in table.paragraphs)])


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
        r"\setbox0=\hbox{%",
        rf"\begin{{tabular}}{{{alignment}}}",
        *(r"\toprule", header, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}}%",
        r"\begin{minipage}{\ifdim\wd0<9cm 9cm\else\wd0\fi}",
        r"\leavevmode\box0 \footnotesize",
        *(rf"\par\smallskip {escape_latex(text)}" for text in table.paragraphs),
        r"\end{minipage}",
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"
