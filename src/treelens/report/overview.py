"""Languages by questions: the table and the picture with which a study of several opens."""

import io
import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from treelens.plan.trials import Setup
from treelens.report.answers import Answer
from treelens.report.dot_plot import draw_dots
from treelens.report.downloads import download_of, for_the_screen
from treelens.report.run_data import RunData
from treelens.report.style import add_fallback_fonts, new_figure, styled


class OverviewRow(NamedTuple):
    family: str
    language: str
    model: str
    answers: Mapping[str, Answer]


def overview_rows(run: RunData, answers: Mapping[Setup, Mapping[str, Answer]]) -> list[OverviewRow]:
    rows = [
        OverviewRow(run.family(setup.language), run.language_name(setup.language), setup.model, own)
        for setup, own in answers.items()
        if own
    ]
    return sorted(rows, key=lambda row: row[:2])


def draw_overview(rows: Sequence[OverviewRow], questions: Mapping[str, str]) -> Figure:
    languages = list(dict.fromkeys(row[:2] for row in rows))
    models = list(dict.fromkeys(row.model for row in rows))
    answers = {
        (row.language, row.model, key): each for row in rows for key, each in row.answers.items()
    }
    figure = new_figure(
        2.4 + 2.1 * len(questions), 1.5 + len(languages) * (0.12 + 0.07 * min(len(models), 6))
    )
    panels = figure.subplots(1, len(questions), squeeze=False, sharey=True)[0]
    for axes, (key, question) in zip(panels, questions.items(), strict=True):
        series = {
            model: [
                answer.marks[0].score
                if (answer := answers.get((language, model, key))) and answer.marks
                else None
                for _, language in languages
            ]
            for model in models
        }
        draw_dots(axes, [f"{language} ({family})" for family, language in languages], series)
        scales = Counter(
            each.scale for (*_, of), each in answers.items() if of == key and each.marks
        )
        scale = f"{scales.most_common(1)[0][0]}, %" if scales else ""
        axes.set(title=textwrap.fill(question, 24), xlabel=textwrap.fill(scale, 26))
        for place, (above, below) in enumerate(pairwise(languages)):
            if above[0] != below[0]:
                axes.axhline(place + 0.5, color="#DDDDDD", linewidth=0.8)
    figure.legend(
        *panels[0].get_legend_handles_labels(),
        loc="outside upper center",
        ncols=min(len(models), 4),
    )
    return figure


def overview_picture(rows: Sequence[OverviewRow], questions: Mapping[str, str]) -> dict[str, Any]:
    files = {kind: io.BytesIO() for kind in ("png", "pdf")}
    with styled():
        figure = draw_overview(rows, questions)
        add_fallback_fonts(figure)
        for kind, file in files.items():
            figure.savefig(
                file, format=kind, metadata={"CreationDate": None} if kind == "pdf" else None
            )
    return {
        "picture": for_the_screen(files["png"]),
        "pdf": download_of(files["pdf"].getvalue(), "overview.pdf"),
    }
