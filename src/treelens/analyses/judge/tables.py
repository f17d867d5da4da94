"""A study's tables of accuracy on minimal pairs."""

from collections.abc import Iterator
from itertools import combinations

import regex

from treelens.analyses.judge.differences import accuracy_gap
from treelens.analyses.judge.findings import JudgeFindings
from treelens.analyses.judge.plan import AGREEMENT, ALL, judged
from treelens.analyses.judge.summary import HARD_GROUPS, ModelScore
from treelens.grammar.intake import describe_convention
from treelens.grammar.kinds import kind_name
from treelens.grammar.terms import difference
from treelens.plan.trials import Setup
from treelens.report.gap_table import Versus, gap_table
from treelens.report.table import Cell, Table, estimate_of
from treelens.stats.estimate import Nats
from treelens.stats.gaps import Gap

# Shared among the languages and models. All failures are in a download.
_FAILURES_SHOWN = 60
_WORD = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|\w+|."


def _scores(run: JudgeFindings, own: bool = True) -> Iterator[tuple[Setup, str, ModelScore]]:
    for setup, suite in judged(run.layout):
        if (suite == AGREEMENT) == own and (score := run.score(setup, suite)):
            yield setup, suite, score


def _note(run: JudgeFindings, own: bool = True) -> str:
    """How each model was scored, or why it was not."""
    notes = [
        f"{s.model}: {describe_convention(x.scoring, x.pll, x.start)}."
        for s, _, x in _scores(run, own)
    ]
    for setup, suite in judged(run.layout):
        if (suite == AGREEMENT) == own and (
            refused := run.one(setup, subset=suite, metric="not_asked")
        ):
            where = run.language_name(setup.language) if own else suite
            notes.append(f"{setup.model} on {where}: {refused['note'].rstrip('.')}.")
    return " ".join(dict.fromkeys(notes))


def judge_agreement(run: JudgeFindings) -> Table:
    rows: list[list[Cell]] = []
    for setup, _, score in _scores(run):
        # A large study has its kinds in the matrix and in scores.tsv.
        parts = score.groups if run.grid.is_large else [*score.groups, *score.paradigms]
        for name, group in [("all", score), *((kind_name(part.name), part) for part in parts)]:
            counts = [group.pairs, group.left_out, group.words]
            rows.append([*setup, name, group.estimate, group.baseline, *counts])
    columns = ["Language", "Model", "Kind of pair", "Accuracy", "Baseline", "Pairs", "Left out"]
    note = f"{_note(run)} Pairs of word order are scored as whole sentences."
    return Table([*columns, "Words"], rows, note)


def judge_hard(run: JudgeFindings) -> Table:
    rows: list[list[Cell]] = [
        [*setup, *(cell for group in score.hard for cell in (group.estimate, group.pairs))]
        for setup, _, score in _scores(run)
    ]
    columns = (title for name in HARD_GROUPS.values() for title in (name.capitalize(), "Pairs"))
    return Table(["Language", "Model", *columns], rows)


def judge_failures(run: JudgeFindings) -> Table:
    rows: list[list[Cell]] = []
    scores = [each for each in _scores(run) if each[2].knows_script]
    each = max(2, _FAILURES_SHOWN // max(len(scores), 3))
    for setup, suite, _ in scores:
        for pair in (
            run.items(setup, suite).query("correct == 0").nsmallest(each, "margin").itertuples()
        ):
            rows.append(
                [
                    *setup,
                    kind_name(pair.paradigm),
                    _contrasted(pair.sentence_good, pair.sentence_bad),
                    Nats(pair.margin),
                ]
            )
    note = f"The worst {each} of each language and model." if rows else "No pair was got wrong."
    return Table(["Language", "Model", "Kind of pair", "Sentence", "Margin"], rows, note)


def _contrasted(good: str, bad: str) -> str:
    """One sentence for both: `The keys [are / *is] here.`"""
    ours, theirs = (regex.findall(_WORD, text) for text in (good, bad))
    kept, other = difference(ours, theirs)
    before, right, after = (
        "".join(part)
        for part in (ours[: kept.start], ours[kept.start : kept.stop], ours[kept.stop :])
    )
    return f"{before}[{right} / *{''.join(theirs[other.start : other.stop])}]{after}"


def judge_attractors(run: JudgeFindings) -> Table:
    rows: list[list[Cell]] = [
        [*setup, f"{title}: {row['label']}", estimate_of(row), row["items"]]
        for setup in run.grid.setups
        for method, title in (("distance", "distance in words"), ("attractors", "attractors"))
        for row in run.find(setup, experiment="judge", subset=AGREEMENT, method=method)
        if row["items"]
    ]
    note = "" if rows else "No pairs of subject and verb were scored."
    return Table(["Language", "Model", "Group", "Accuracy", "Pairs"], rows, note)


def judge_suites(run: JudgeFindings) -> Table:
    rows: list[list[Cell]] = [
        [setup.model, suite, name.replace("_", " "), group.estimate, group.pairs, group.left_out]
        for setup, suite, score in _scores(run, own=False)
        for name, group in [(ALL, score), *((group.name, group) for group in score.groups)]
    ]
    return Table(
        ["Model", "Suite", "Phenomenon", "Accuracy", "Pairs", "Left out"],
        rows,
        _note(run, own=False),
    )


def judge_differences(run: JudgeFindings) -> Table:
    rows: list[list[Cell | Gap | Versus]] = []
    for (a, suite), (b, other_suite) in combinations(judged(run.layout), 2):
        is_alike = suite == other_suite and (suite != AGREEMENT or a.language == b.language)
        if is_alike and (tested := accuracy_gap(run.items(a, suite), run.items(b, suite))):
            name = run.language_name(a.language) if suite == AGREEMENT else suite
            rows.append([name, a.model, b.model, Versus(tested[0], a.model, b.model), tested[1]])
    columns = ["Pairs of", "Model A", "Model B", "Difference", "p", "Better", "Pairs"]
    return gap_table(columns, rows, "This is about these models, not their recipes.")
