"""The tables and sentences in which `judge` shows what it found."""

import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import cast

import numpy as np
import pandas as pd

from treelens.analyses.judge.contrasts import Contrast
from treelens.analyses.judge.differences import Condition, Difference
from treelens.analyses.judge.summary import HARD_GROUPS, Group, ModelScore
from treelens.errors import option
from treelens.grammar.intake import describe_convention, describe_left_out
from treelens.grammar.kinds import kind_name, phenomenon_of
from treelens.grammar.suites import SUITES
from treelens.grammar.syntaxgym import NOT_IN_THE_MEAN
from treelens.report.shown import Block
from treelens.report.table import Cell, Table, cell_text
from treelens.stats.estimate import Estimate, Nats
from treelens.stats.gaps import p_text

_WEAKEST, _MOST_ROWS, _MOST_SEEDS, _MOST_SENTENCES = 3, 13, 6, 3
BASELINE_NOTE = (
    "The baseline takes the form that is commoner in the treebanks, or for word order the commoner "
    "pairs of words."
)


def cut_short(block: Block) -> Block:
    """So that the output fits a screen, whatever the count of models."""
    if isinstance(block, str) or len(block.rows) <= _MOST_ROWS:
        return block
    more = (
        f"{len(block.rows) - _MOST_ROWS} more rows are in {option('table', 'FILE')} and "
        f"in the JSON."
    )
    return block._replace(rows=block.rows[:_MOST_ROWS], note=f"{block.note} {more}".strip())


def introduction(models: Sequence[ModelScore]) -> str:
    """Models that were asked alike share a paragraph."""
    alike: dict[str, list[str]] = {}
    for model in models:
        alike.setdefault(_how_asked(model), []).append(model.name)
    paragraphs = [
        f"{', '.join(names) if len(names) <= _MOST_SENTENCES else f'{len(names)} models'}: {text}"
        for text, names in alike.items()
    ]
    more = [f"The JSON has the counts of the other {len(alike) - _MOST_SENTENCES}."] * (
        len(alike) > _MOST_SENTENCES
    )
    return "\n".join([*paragraphs[:_MOST_SENTENCES], *more])


def _how_asked(model: ModelScore) -> str:
    convention = describe_convention(model.scoring, model.pll, model.start)
    convention += f", per {model.per}" if model.per else ""
    if model.scoring != "sentence" and any(
        phenomenon_of(p.name) == "order" for p in model.paradigms
    ):
        convention += "; word order takes whole sentences"
    pairs = sum(paradigm.pairs for paradigm in model.paradigms)
    words = sum(paradigm.words for paradigm in model.paradigms)
    used = f"{pairs:,} pairs ({words:,} words)." if pairs else "No accuracy."
    lines = [f"{convention}.", f"{used} {describe_left_out(model.reasons)}"]
    empty = [paradigm.name for paradigm in model.paradigms if not paradigm.pairs]
    if empty and pairs:
        lines.append(
            f"No accuracy for {len(empty)} paradigms, with no pair to score: {', '.join(empty)}."
        )
    return "\n".join([*lines, *(f"Warning: {caveat}" for caveat in model.caveats)])


def _without_empty_columns(table: Table) -> Table:
    kept = [n for n in range(len(table.columns)) if any(row[n] is not None for row in table.rows)]
    rows = [[row[n] for n in kept] for row in table.rows]
    return table._replace(columns=[table.columns[n] for n in kept], rows=rows)


def headlines(models: Sequence[ModelScore]) -> Table:
    sets = [group.name for group in models[0].sets]
    rows: list[list[Cell]] = [
        [
            *(model.name, group.name if len(sets) > 1 else None, group.estimate, group.baseline),
            *(None if np.isnan(group.margin) else group.nats, group.pairs),
        ]
        for model in models
        for group in model.sets
    ]
    notes = ["Accuracy is the share of pairs whose good sentence is the likelier."]
    if not SUITES.keys().isdisjoint(sets):
        notes.append("A published suite gets the mean of its paradigms, as its paper does.")
    if "syntaxgym" in sets and any(p.name in NOT_IN_THE_MEAN for p in models[0].paradigms):
        notes.append(f"SyntaxGym's mean leaves out {', '.join(NOT_IN_THE_MEAN)}.")
    notes += ["Brackets hold 95% intervals. The margin is in nats."]
    notes += [BASELINE_NOTE] * any(model.hard for model in models)
    if len({tuple(paradigm.pairs for paradigm in model.paradigms) for model in models}) > 1:
        notes.append(
            "The models were not scored on the same pairs: compare them by the differences."
        )
    columns = ["Model", "Set", "Accuracy", "Baseline", "Margin", "Pairs"]
    return _without_empty_columns(Table(columns, rows, " ".join(notes)))


def groups(models: Sequence[ModelScore], title: str, is_asked_for: bool) -> Iterator[Table]:
    """By phenomenon or column; and for the pairs of a treebank, by kind and by hardness."""
    if is_asked_for or len(models[0].groups) > 1:
        yield _group_table(title, {model.name: model.groups for model in models}, str)
    if models[0].hard and not is_asked_for:
        yield _group_table("Kind", {model.name: model.paradigms for model in models}, kind_name)
    if models[0].hard:
        yield _group_table(
            "Hard pairs", {model.name: model.hard for model in models}, HARD_GROUPS.__getitem__
        )


def _group_table(
    title: str, by_model: Mapping[str, Sequence[Group]], name_of: Callable[[str], str]
) -> Table:
    names = dict.fromkeys(group.name for own in by_model.values() for group in own)
    rows: list[list[Cell]] = [
        [
            *(name_of(name), model if len(by_model) > 1 else None, group.estimate, group.baseline),
            *(None if np.isnan(group.margin) else group.nats, group.pairs),
        ]
        for name in names
        for model, own in by_model.items()
        for group in own
        if group.name == name
    ]
    return _without_empty_columns(
        Table([title, "Model", "Accuracy", "Baseline", "Margin", "Pairs"], rows)
    )


def predictions(models: Sequence[ModelScore]) -> Block:
    rows: list[list[Cell]] = [
        [suite.name, model.name, number, each["accuracy"], textwrap.shorten(each["formula"], 50)]
        for model in models
        for suite in model.paradigms
        if len(suite.predictions) > 1
        for number, each in enumerate(suite.predictions, 1)
    ]
    note = "A suite's accuracy is that of its first prediction, as SyntaxGym publishes it."
    return (
        Table(["Suite", "Model", "Prediction", "Accuracy", "Formula"], rows, note) if rows else ""
    )


def differences(tests: Sequence[Difference]) -> Block:
    if not tests:
        return ""
    has_sets = len({test.set for test in tests}) > 1
    rows: list[list[Cell]] = [
        [
            *(f"{test.a} less {test.b}", test.set if has_sets else None, test.group or "all"),
            *(
                Estimate(test.difference, test.low, test.high),
                p_text(test.p),
                test.pairs,
                test.better,
            ),
        ]
        for test in tests
    ]
    grouped = sum(test.group is not None for test in tests)
    families = {"tests of whole sets": len(rows) - grouped, "tests of groups": grouped}
    many = " and for the ".join(f"{n} {name}" for name, n in families.items() if n > 1)
    note = (
        "Paired, on the pairs that both models scored. It is about these models, not their recipes."
    )
    note += f" Intervals and p are corrected (Bonferroni) for the {many}." if many else ""
    return _without_empty_columns(
        Table(["Models", "Set", "Group", "Difference", "p", "Pairs", "Better"], rows, note)
    )


def against_the_best(models: Sequence[ModelScore], tests: Sequence[Difference]) -> str:
    best = max(models, key=lambda model: np.nan_to_num(model.accuracy))
    beaten = sum(
        t.better == best.name for t in tests if t.group is None and t.set == best.sets[0].name
    )
    return (
        f"{best.name} has the highest accuracy, and on {best.sets[0].name} it is surely above "
        f"{beaten} of the other {len(models) - 1}. That is about these models alone. To compare "
        f"recipes, give the seeds of each one label: {option('model', 'LABEL=NAME')}."
    )


def conditions(scores: Sequence[Condition]) -> Table:
    def seeds(values: Sequence[float]) -> str:
        if len(values) > _MOST_SEEDS:
            return f"{len(values)} from {min(values):.1f} to {max(values):.1f}"
        return " ".join(f"{value:.1f}" for value in values)

    rows: list[list[Cell]] = [
        [
            each.name,
            each.set,
            Estimate(each.accuracy, each.low, each.high),
            seeds(each.seeds),
            each.pairs,
        ]
        for each in scores
    ]
    note = "Accuracy is the mean over seeds. Its 95% interval covers both the seeds and the items."
    return Table(["Condition", "Set", "Accuracy", "Seeds", "Pairs"], rows, note)


def verdicts(tests: Sequence[Difference]) -> Block:
    if len(tests) <= _MOST_SENTENCES:
        return "\n".join(
            f"On {test.set}, {test.a} less {test.b} is "
            f"{cell_text(Estimate(test.difference, test.low, test.high))}. {test.verdict}"
            for test in tests
        )
    table = differences(sorted(tests, key=lambda test: test.p))
    note = f"Seeds and items count as random. Corrected (Bonferroni) for these {len(tests)} tests."
    return cast(Table, table)._replace(note=note)


def groups_by_condition(models: Sequence[ModelScore], title: str) -> Block:
    if len(models[0].groups) < 2:
        return ""
    scores = pd.DataFrame(
        (group.name, model.condition or model.name, group.accuracy)
        for model in models
        for group in model.groups
    )
    means = scores.pivot_table(2, 0, 1, sort=False)
    rows = [[name, *map(float, values)] for name, values in means.iterrows()]
    return Table(
        [title, *means.columns],
        rows,
        "Mean accuracy over the seeds. The JSON has each group's test.",
    )


def contrasts(tests: Sequence[Contrast]) -> Block:
    rows: list[list[Cell]] = [
        [
            test.model if test.model != tests[0].model or test.model != tests[-1].model else None,
            f"{test.a} × {test.b} (interaction)"
            if test.kind == "interaction"
            else f"{test.a} less {test.b}",
            *(
                Nats(test.difference, test.low, test.high),
                p_text(test.p),
                p_text(test.p_corrected),
                test.items,
            ),
        ]
        for test in tests
    ]
    columns = ["Model", "Contrast", "Difference in margin", "p", "Corrected p", "Items"]
    note = "Paired t tests over items. The correction is Bonferroni's, over each model's contrasts."
    return _without_empty_columns(Table(columns, rows, note)) if rows else ""


def weakest(model: ModelScore, frame: pd.DataFrame) -> str:
    failing = [
        paradigm for paradigm in model.paradigms if paradigm.pairs and paradigm.accuracy < 100
    ]
    failures = frame[frame["model"].eq(model.name) & frame["correct"].eq(0).fillna(False)]
    lines = []
    for paradigm in sorted(failing, key=lambda paradigm: paradigm.accuracy)[:_WEAKEST]:
        failure = failures[failures["paradigm"] == paradigm.name].iloc[0]
        lines.append(
            f"{paradigm.name}: {paradigm.accuracy:.1f}% of {paradigm.pairs:,}. It fails on"
        )
        if pd.isna(failure["sentence_good"]):
            lines[-1] += f" item {failure['item_number']}."
        else:
            lines += [f"  good: {failure['sentence_good']}", f"  bad:  {failure['sentence_bad']}"]
    return "\n".join([f"The weakest paradigms of {model.name}:", *lines]) if lines else ""
