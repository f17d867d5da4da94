"""A study's tables of accuracy on minimal pairs."""

import io
from collections.abc import Iterable
from itertools import combinations

import pandas as pd

from treelens.analyses.judge.findings import JudgeFindings
from treelens.analyses.judge.plan import AGREEMENT, ALL, items_file, judged
from treelens.analyses.judge.summary import accuracy_gap, scored_by_both
from treelens.grammar.intake import describe_convention
from treelens.grammar.kinds import kind_name
from treelens.plan.trials import Setup
from treelens.report.gap_table import Versus, gap_table
from treelens.report.table import Cell, Table
from treelens.scores.rows import Row
from treelens.stats.estimate import Estimate
from treelens.stats.gaps import Gap
from treelens.treebank.encoding import read_text


def _cell(row: Row | None) -> Estimate | None:
    return Estimate(row["value"], row["low"], row["high"]) if row and row["items"] else None


def _note(run: JudgeFindings, entries: Iterable[tuple[Setup, str]]) -> str:
    """How each model was scored, or why it was not."""
    notes = {}
    for setup, suite in entries:
        if refused := run.one(setup, subset=suite, metric="not_asked"):
            where = run.language_name(setup.language) if suite == AGREEMENT else suite
            notes[f"{setup.model} on {where}: {refused['note'].rstrip('.')}."] = True
        elif row := run.one(setup, subset=suite, method="model"):
            notes[
                f"{setup.model}: {describe_convention(row['scoring'], row['pll'], row['start'])}."
            ] = True
    limit = run.settings["judge"]["pairs"]
    return " ".join(
        [*notes, f"At most the first {limit} pairs of each kind are used." * bool(limit)]
    ).strip()


def judge_agreement(run: JudgeFindings) -> Table:
    rows: list[list[Cell]] = []
    for setup in run.grid.setups:
        found = run.find(setup, experiment="judge", subset=AGREEMENT, method="model")
        for row in sorted(
            found, key=lambda row: (row["paradigm"] != ALL, kind_name(row["paradigm"]))
        ):
            baseline = run.one(
                setup, subset=AGREEMENT, method="commoner-form", paradigm=row["paradigm"]
            )
            kind = "mean of the kinds" if row["paradigm"] == ALL else kind_name(row["paradigm"])
            covered = [row["items"], row["left_out"], row["words"]]
            rows.append(
                [*setup, kind, _cell(row), baseline["value"] if baseline else None, *covered]
            )
    columns = [
        "Language",
        "Model",
        "Agreement",
        "Accuracy",
        "Commoner form",
        "Pairs",
        "Left out",
        "Words",
    ]
    return Table(columns, rows, _note(run, ((setup, AGREEMENT) for setup in run.grid.setups)))


def judge_attractors(run: JudgeFindings) -> Table:
    rows: list[list[Cell]] = [
        [*setup, f"{title}: {row['label']}", _cell(row), row["items"]]
        for setup in run.grid.setups
        for method, title in (("distance", "distance in words"), ("attractors", "attractors"))
        for row in run.find(setup, experiment="judge", subset=AGREEMENT, method=method)
    ]
    note = "" if rows else "No pairs of subject and verb were scored."
    return Table(["Language", "Model", "Group", "Accuracy", "Pairs"], rows, note)


def judge_suites(run: JudgeFindings) -> Table:
    entries = [(setup, suite) for setup, suite in judged(run.layout) if suite != AGREEMENT]
    rows: list[list[Cell]] = [
        [
            setup.model,
            suite,
            row["paradigm"].replace("_", " "),
            _cell(row),
            row["items"],
            row["left_out"],
        ]
        for setup, suite in entries
        for row in run.find(setup, experiment="judge", subset=suite, method="model")
    ]
    columns = ["Model", "Suite", "Phenomenon", "Accuracy", "Pairs", "Left out"]
    return Table(columns, rows, _note(run, entries))


def judge_differences(run: JudgeFindings) -> Table:
    entries = judged(run.layout)
    rows: list[list[Cell | Gap | Versus]] = []
    for (a, suite), (b, other_suite) in combinations(entries, 2):
        if suite == other_suite and (suite != AGREEMENT or a.language == b.language):
            both = scored_by_both(
                *(_answers(items_file(run.layout, side, suite)) for side in (a, b))
            )
            name = f"{run.language_name(a.language)} agreement" if suite == AGREEMENT else suite
            if len(both):
                versus = Versus(accuracy_gap(both, True), a.model, b.model)
                rows.append([name, a.model, b.model, versus, len(both)])
    columns = ["Suite", "Model A", "Model B", "Difference", "p", "Better", "Pairs"]
    return gap_table(columns, rows, _note(run, entries))


def _answers(path: str) -> pd.DataFrame:
    kinds = {"paradigm": str, "item": int, "sentence_good": str, "correct": float}
    text = io.StringIO(read_text(path))
    return pd.read_csv(
        text, sep="\t", usecols=list(kinds), dtype=kinds, keep_default_na=False, na_values=""
    )
