"""The report of a large study, made from invented scores by the real templates."""

import itertools
import random

from markupsafe import Markup

from treelens.plan.trials import Setup
from treelens.report.answers import Answer, Comparison, Mark, unanswered
from treelens.report.downloads import Download
from treelens.report.findings import Panel
from treelens.report.opening import AnswerRow, ComparisonLine, Opening
from treelens.report.page import opening_values
from treelens.report.table import Table, to_html
from treelens.report.templating import render_template
from treelens.stats.estimate import Estimate

LANGUAGES = ["Basque", "Chinese", "Finnish", "German", "Hebrew", "Russian", "Welsh"]
MODELS = [f"{condition}-seed{seed}" for condition in "AB" for seed in range(3)]
QUESTIONS = {
    "trees": "Can trees be read from it?",
    "heads": "Do single heads track a relation?",
    "judge": "Does it get the grammar right?",
    "trace": "Which heads make it do so?",
}
RELATIONS = ["nsubj", "obj", "obl", "det"]
NO_PAIRS = "Not asked: the treebank marks no agreement."
_SETUPS = list(itertools.starmap(Setup, itertools.product(LANGUAGES, MODELS)))


def _score(*keys):
    value = random.Random(repr(keys)).uniform(20, 90)
    return Estimate(value, value - 3, value + 3)


def _answer(key, setup):
    if setup.language == "Chinese" and key in ("judge", "trace"):
        return unanswered(setup, "the treebank marks no agreement", "Nineteen kinds were tried.")
    score = _score(key, setup, 0)
    item = _cell_id(setup, "nsubj") if key == "heads" else f"{key}_table"
    marks = [Mark("model", score), Mark("baseline", Estimate(50), True)]
    cell = f"{score.value:.0f}% right\nbaseline 50%"
    sentence = f"On {key}, {setup.model} gets {score.value:.1f}% in {setup.language}."
    answer = Answer(setup, sentence, "accuracy", marks, item, cell=cell, details="The small print.")
    if key == "trace":
        return answer._replace(further=[_answer("judge", setup)._replace(cell="a further line")])
    return answer


def opening():
    rows = [
        AnswerRow("A family of languages", *setup, {key: _answer(key, setup) for key in QUESTIONS})
        for setup in _SETUPS
    ]
    comparisons = {
        QUESTIONS[key]: [
            ComparisonLine([name], Comparison(name, f"A is better at {key}.", f"{key}_table"))
            for name in LANGUAGES
        ]
        for key in ("trees", "judge")
    }
    return Opening(QUESTIONS, rows, comparisons, ["It is weakest in Welsh, on gender."], True)


def _cell_id(setup, relation):
    return f"heads-{setup.language}-{setup.model}-{relation}"


def _heads_panel():
    def cell(setup, relation):
        value, low, high = _score("heads", setup, 0)
        head = {"layer": 1, "head": 2, "direction": "d2p", "arcs": 90, "beats_position": True}
        return {
            "id": _cell_id(setup, relation),
            "heads": [head | {"depacc": value, "low": low, "high": high}] * 5,
            "layers": list(range(12)),
            "map": [[30] * 12] * 12,
            "examples": {},
        }

    columns = [
        setup._asdict() | {"causal": False, "cells": {r: cell(setup, r) for r in RELATIONS}}
        for setup in _SETUPS
    ]
    grid = {"relations": RELATIONS, "columns": columns}
    html = render_template("head_grid.html", "treelens.analyses.heads", head_grid=grid, files={})
    return Panel("heads", "Which heads", html)


def _table(key, kinds):
    """It is too wide for the page, and each answer's score is in the last of its rows."""
    others = [f"Comparison{n}" for n in range(8)]
    rows = [
        [
            *setup,
            f"kind {kind}",
            *(_score(n, setup, kind) for n in others),
            _score(key, setup, kind),
        ]
        for setup in _SETUPS
        for kind in range(kinds)[::-1]
    ]
    table = Markup(to_html(Table(["Language", "Model", "Kind", *others, "Score"], rows)))
    titles = dict.fromkeys(("title", "heading", "caption"), f"The table on {key}.")
    return {"name": f"{key}_table", "links": {}, "table": table, **titles}


def page():
    file = Download("a.tsv", "data:,")
    return render_template(
        "report.html",
        **opening_values(opening()),
        **dict.fromkeys(("warnings", "left_out", "languages_not_run", "treebanks"), ()),
        **dict.fromkeys(("is_papers", "uses_sample"), False),
        panels=[_heads_panel()],
        sections={"Tables": [_table("trees", 1), _table("judge", 4), _table("trace", 1)]},
        scores=file,
        references=file,
        methods="The methods.",
        bibtex="@software{treelens}",
        models={},
        versions={},
        config="a_config_key: 1\n" * 500,
    )
