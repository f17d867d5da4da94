"""Languages by questions: the table and the picture with which a study of several opens."""

import io
import math
import textwrap
from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import mode
from typing import Any

from matplotlib.figure import Figure

from treelens.report.answers import Answer
from treelens.report.dot_plot import draw_dots
from treelens.report.downloads import download_of, for_the_screen
from treelens.report.latex import to_latex
from treelens.report.opening import AnswerRow
from treelens.report.panels import cutouts_of
from treelens.report.style import add_fallback_fonts, new_figure, styled
from treelens.report.table import Cell, Table, to_markdown, to_tsv


def overview_cell(answer: Answer) -> str:
    """The analysis's own few words, or else its score beside its controls."""
    if answer.cell or not answer.marks:
        return answer.cell or "No verdict"
    first, *others = answer.marks
    bounds = " [{:.0f}, {:.0f}]".format(*first.score.bounds) if first.score.bounds else ""
    controls = (f"{mark.label} {mark.score.value:.0f}%" for mark in others if mark.is_control)
    return "; ".join([f"{first.label} {first.score.value:.0f}%{bounds}", *controls])


def overview_table(rows: Sequence[AnswerRow], questions: Mapping[str, str]) -> Table:
    def text(answer: Answer | None) -> str:
        if answer is None:
            return "Not asked"
        if not answer.marks:
            return answer.sentence
        cell = "; ".join(overview_cell(each) for each in (answer, *answer.further))
        cell = cell.replace("\n", "; ")
        return f"{cell} ({answer.covers})" if answer.covers else cell

    return Table(
        ["Language", "Model", "Family", *questions.values()],
        [
            [row.language, row.model, row.family, *(text(row.answers.get(k)) for k in questions)]
            for row in rows
        ],
        caption="Each language and model on each question. Square brackets hold 95% intervals.",
    )


def with_scores(table: Table, rows: Sequence[AnswerRow], questions: Mapping[str, str]) -> Table:
    """Add columns for each question's score to the overview, for programs that read it."""

    def score(answer: Answer | None) -> list[Cell]:
        return [answer.marks[0].score, answer.scale] if answer and answer.marks else [None, None]

    return table._replace(
        columns=[*table.columns, *(f"{k} {part}" for k in questions for part in ("score", "of"))],
        rows=[
            [*cells, *(cell for key in questions for cell in score(row.answers.get(key)))]
            for cells, row in zip(table.rows, rows, strict=True)
        ],
    )


def draw_overview(rows: Sequence[AnswerRow], questions: Mapping[str, str]) -> Figure:
    languages = list(dict.fromkeys(row[:2] for row in rows))
    models = list(dict.fromkeys(row.model for row in rows))
    figure = new_figure(
        2.4 + 2.1 * len(questions), 1.5 + len(languages) * (0.12 + 0.07 * min(len(models), 6))
    )
    panels = figure.subplots(1, len(questions), squeeze=False, sharey=True)[0]
    for axes, (key, question) in zip(panels, questions.items(), strict=True):
        scored = [(row, each) for row in rows if (each := row.answers.get(key)) and each.marks]
        # An axis has one measure, so scores of any other are left to the table.
        scale = mode(answer.scale for _, answer in scored) if scored else ""
        scores = {
            (row.language, row.model): answer.marks[0].score
            for row, answer in scored
            if answer.scale == scale
        }
        series = {model: [scores.get((name, model)) for _, name in languages] for model in models}
        draw_dots(axes, [f"{language} ({family})" for family, language in languages], series)
        # A share of a margin may be negative, or above 100.
        ends = (end for score in scores.values() for end in score.bounds or ())
        values = [0, 100, *(score.value for score in scores.values())]
        values += (min(max(end, -100), 300) for end in ends)
        axes.set_xlim(50 * math.floor(min(values) / 50), 50 * math.ceil(max(values) / 50))
        label = f"{scale}, %" if scale else ""
        axes.set(title=textwrap.fill(question, 24), xlabel=textwrap.fill(label, 26))
        for place, (above, below) in enumerate(pairwise(languages)):
            if above[0] != below[0]:
                axes.axhline(place + 0.5, color="#DDDDDD", linewidth=0.8)
    figure.legend(
        *panels[0].get_legend_handles_labels(),
        loc="outside upper center",
        ncols=min(len(models), 4),
    )
    return figure


def overview_parts(rows: Sequence[AnswerRow], questions: Mapping[str, str]) -> dict[str, Any]:
    """The overview's picture and its downloads, as the page's template takes them."""
    table = overview_table(rows, questions)
    texts = {
        "TSV": ("overview.tsv", to_tsv(with_scores(table, rows, questions))),
        "Markdown": ("overview.md", to_markdown(table)),
        "LaTeX": ("overview.tex", to_latex([table], "overview")),
    }
    keys = {key for row in rows for key, answer in row.answers.items() if answer.marks}
    scored = {key: text for key, text in questions.items() if key in keys} or questions
    files = {kind: io.BytesIO() for kind in ("png", "pdf")}
    with styled():
        figure = draw_overview(rows, scored)
        add_fallback_fonts(figure)
        for kind, file in files.items():
            figure.savefig(
                file, format=kind, metadata={"CreationDate": None} if kind == "pdf" else None
            )
        cutouts = cutouts_of(figure)
    return {
        "cutouts": cutouts,
        "tables": {kind: download_of(text.encode(), name) for kind, (name, text) in texts.items()},
        "picture": for_the_screen(files["png"]),
        "pdf": download_of(files["pdf"].getvalue(), "overview.pdf"),
    }
