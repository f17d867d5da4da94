"""A study's tables of accuracy on minimal pairs."""

from collections.abc import Collection, Iterator

import regex

from treelens.analyses.judge import shown
from treelens.analyses.judge.effects import headline_effects
from treelens.analyses.judge.findings import JudgeFindings
from treelens.analyses.judge.pair_rows import HARD_GROUPS
from treelens.analyses.judge.plan import AGREEMENT, ALL, HARDER_TESTS, OWN_TESTS, Sitting, sittings
from treelens.analyses.judge.summary import ModelScore
from treelens.grammar.intake import ENOUGH_PAIRS, describe_convention
from treelens.grammar.kinds import kind_name, phenomenon_name
from treelens.grammar.terms import difference
from treelens.plan.trials import Setup
from treelens.report.table import Cell, Table
from treelens.stats.estimate import Nats

# Shared among the languages and models. All failures are in a download.
_FAILURES_SHOWN = 60
_FEW_PAIRS = f"A row with fewer than {ENOUGH_PAIRS} pairs shows little."
_WORD = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|\w+|."


def _scores(run: JudgeFindings, test: str = AGREEMENT) -> Iterator[tuple[Setup, ModelScore]]:
    for sitting in sittings(run.layout):
        if sitting.test == test and (score := run.score(sitting)):
            yield sitting.setup, score


def _note(run: JudgeFindings, tests: Collection[str]) -> str:
    """Say how each model was scored, and where it was not."""
    conventions: dict[str, dict[str, None]] = {}
    unasked: dict[str, dict[str, None]] = {}
    for sitting in sittings(run.layout):
        if sitting.test not in tests:
            continue
        if score := run.score(sitting):
            convention = describe_convention(score.scoring, score.pll, score.start)
            per = f", per {score.per}" if score.per else ""
            conventions.setdefault(convention + per, {})[score.name] = None
        else:
            is_own = sitting.test in OWN_TESTS
            where = run.language_name(sitting.setup.language) if is_own else sitting.test
            unasked.setdefault(run.stored(sitting).cause.partition(". ")[0], {})[where] = None
    notes = [f"{', '.join(names)}: {convention}." for convention, names in conventions.items()]
    for cause, places in unasked.items():
        notes.append(f"Some rows for {', '.join(places)} are missing: {cause.rstrip('.')}.")
    return " ".join(notes)


def judge_agreement(run: JudgeFindings) -> Table:
    rows: list[list[Cell]] = []
    for setup, model in _scores(run):
        parts = {each.name: (phenomenon_name(each.name), each) for each in model.phenomena}
        # A large study has its kinds in the matrix and in scores.tsv.
        for kind in () if run.grid.is_large else model.paradigms:
            parts.setdefault(kind.name, (kind_name(kind.name), kind))
        for name, score in parts.values():
            rows.append([*setup, name, *shown.score_cells(score), score.left_out, score.words])
    columns = ["Language", "Model", "Kind of pair", *shown.SCORE_COLUMNS, "Left out", "Words"]
    notes = [
        shown.FORMULA_NOTE,
        shown.BASELINE_NOTE,
        shown.EQUAL_PIECES_NOTE,
        _note(run, [AGREEMENT]),
    ]
    if run.settings["judge"]["order_pairs"] != 0:
        notes.append("Word order is scored by whole sentences.")
    return Table(columns, rows, " ".join(notes))


def judge_pieces(run: JudgeFindings) -> Table:
    rows = [[*setup, *row] for setup, model in _scores(run) for row in shown.piece_rows(model)]
    note = "" if rows else "The two sides of every pair have equally many pieces."
    return Table(["Language", "Model", "Phenomenon", *shown.PIECE_COLUMNS], rows, note)


def judge_effects(run: JudgeFindings) -> Table:
    rows: list[list[Cell]] = []
    for language in run.grid.languages:
        for test in HARDER_TESTS:
            judgement = run.judgements(test).get(language)
            effects = judgement.leading_effects if judgement else []
            # A large study has each count of grafts and each value in scores.tsv.
            for effect in headline_effects(effects) if run.grid.is_large else effects:
                rows.append([language, effect.model, *shown.effect_cells(effect)])
    note = f"{shown.EFFECT_NOTE} {_note(run, HARDER_TESTS)}"
    return Table(["Language", "Model", *shown.EFFECT_COLUMNS], rows, note)


def judge_hard(run: JudgeFindings) -> Table:
    rows: list[list[Cell]] = [
        [
            *(*setup, phenomenon_name(str(model.hard_of)), HARD_GROUPS[group.name]),
            *(group.estimate, group.right, group.pairs),
        ]
        for setup, model in _scores(run)
        for group in model.hard
        if group.pairs
    ]
    return Table(
        ["Language", "Model", "Phenomenon", "Group", "Accuracy", "Right", "Pairs"], rows, _FEW_PAIRS
    )


def judge_failures(run: JudgeFindings) -> Table:
    rows: list[list[Cell]] = []
    scores = [each for each in _scores(run) if each[1].knows_script]
    each = max(2, _FAILURES_SHOWN // max(len(scores), 3))
    for setup, _ in scores:
        failures = run.failures(Sitting(setup, AGREEMENT))
        for pair in failures.nsmallest(each, "margin").itertuples():
            sentence = _contrasted(pair.sentence_good, pair.sentence_bad)
            rows.append([*setup, kind_name(pair.paradigm), sentence, Nats(pair.margin)])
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
    titles = {"distance": "distance in words", "attractors": "attractors"}
    rows: list[list[Cell]] = [
        [*setup, f"{titles[column]}: {group.name}", group.estimate, group.right, group.pairs]
        for setup, model in _scores(run)
        for column, groups in model.subjects.items()
        for group in groups
        if group.pairs
    ]
    note = _FEW_PAIRS if rows else "No pairs of subject and verb were scored."
    return Table(["Language", "Model", "Group", "Accuracy", "Right", "Pairs"], rows, note)


def judge_suites(run: JudgeFindings) -> Table:
    suites = [test for test in run.tests if test not in OWN_TESTS]
    rows: list[list[Cell]] = [
        [model.name, suite, name.replace("_", " "), score.estimate, score.pairs, score.left_out]
        for suite in suites
        for _, model in _scores(run, suite)
        for name, score in [(ALL, model), *((group.name, group) for group in model.groups)]
    ]
    columns = ["Model", "Suite", "Phenomenon", "Accuracy", "Pairs", "Left out"]
    return Table(columns, rows, _note(run, suites))


def judge_differences(run: JudgeFindings) -> Table:
    rows: list[list[Cell]] = [
        [
            *(language if test in OWN_TESTS else None, each.a, each.b),
            *(each.headline, *each.accuracies, *shown.difference_cells(each)),
        ]
        for test in run.tests
        for language, judgement in run.judgements(test).items()
        for each in judgement.differences
        if each.headline and each.pairs >= ENOUGH_PAIRS
    ]
    columns = ["Language", "Model A", "Model B", "Score", "A's", "B's", *shown.DIFFERENCE_COLUMNS]
    note = (
        "This is about these models, not their recipes. Within one language and test, "
        "intervals and p are corrected for all of its groups and models (Bonferroni)."
    )
    judgements = (each for test in run.tests for each in run.judgements(test).values())
    if any(len({model.scoring for model in each.models}) > 1 for each in judgements):
        note += (
            " Causal models were scored by whole sentences, and masked ones by the differing words."
        )
    return Table(columns, rows, note if rows else "No two models could be asked the same pairs.")
