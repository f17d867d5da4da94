"""The tables in which `judge` shows what it found. A study's tables have the same cells."""

import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from treelens.analyses.judge.contrasts import Contrast
from treelens.analyses.judge.design import Design
from treelens.analyses.judge.differences import AccuracyDifference, ConditionAccuracy
from treelens.analyses.judge.effects import ATTRACTION, Effect
from treelens.analyses.judge.pair_rows import HARD_GROUPS
from treelens.analyses.judge.summary import PIECE_GROUPS, ModelScore, PairScore, Share
from treelens.errors import option
from treelens.grammar.intake import ENOUGH_PAIRS, describe_convention, describe_left_out
from treelens.grammar.kinds import kind_name, phenomenon_name, value_name
from treelens.grammar.suites import SUITES
from treelens.grammar.syntaxgym import NOT_IN_THE_MEAN
from treelens.report.shown import Block
from treelens.report.table import Cell, Table
from treelens.stats.estimate import Estimate, Nats
from treelens.stats.gaps import p_text
from treelens.wording import amount

_WEAKEST, _MOST_ROWS, _MOST_SEEDS, _MOST_SENTENCES, _MOST_LINES = 3, 13, 6, 3, 9
BASELINE_NOTE = (
    "The baseline takes the form that is commoner in the treebanks, or for word order the commoner "
    "pairs of words. Where that does worse than chance, it is 50."
)
FORMULA_NOTE = "An interval is wider where pairs share a sentence or repeat the same words."
EQUAL_PIECES_NOTE = (
    "“Equal pieces” is the score on the pairs whose two sides the tokenizer cuts into equally many "
    "pieces; elsewhere the side with fewer has an advantage. It is left empty where that "
    "is every pair."
)
SCORE_COLUMNS = ("Accuracy", "Right", "Pairs", "Baseline", "Equal pieces", "Margin")
EFFECT_COLUMNS = (
    "Effect of",
    "Subject",
    "Items",
    "Left out",
    "With them",
    "Control",
    "Difference",
    "p",
    "Margin",
    "Margin's p",
)


def score_cells(score: PairScore) -> list[Cell]:
    """The cells under `SCORE_COLUMNS`."""
    equal = counted(score.pieces["equal"]) if score.has_unequal_pieces else None
    margin = None if np.isnan(score.margin) else score.nats
    return [score.estimate, score.right, score.pairs, score.baseline, equal, margin]


def counted(share: Share) -> str | None:
    return f"{share.right:,} of {share.pairs:,}" if share.pairs else None


def first_lines(lines: Sequence[str]) -> str:
    if len(lines) <= _MOST_LINES:
        return "\n".join(lines)
    return "\n".join([*lines[:_MOST_LINES], f"The JSON has the other {len(lines) - _MOST_LINES}."])


def cut_short(block: Block) -> Block:
    """Cut a table so that the output fits a screen, whatever the count of models."""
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
    if len(alike) > _MOST_SENTENCES:
        rest = f"The JSON has the counts of the other {len(alike) - _MOST_SENTENCES}."
        paragraphs[_MOST_SENTENCES:] = [rest]
    return "\n".join(paragraphs)


def _how_asked(model: ModelScore) -> str:
    convention = describe_convention(model.scoring, model.pll, model.start)
    convention += f", per {model.per}" if model.per else ""
    if model.scoring != "sentence" and any(
        each.name == "order" for each in model.groups + model.phenomena
    ):
        convention += "; word order takes whole sentences"
    pairs = sum(paradigm.pairs for paradigm in model.paradigms)
    words = sum(paradigm.words for paradigm in model.paradigms)
    used = f"{amount(pairs, 'pair')} ({words:,} words)." if pairs else "No accuracy."
    lines = [f"{convention}.", f"{used} {describe_left_out(model.reasons)}"]
    if model.limit and model.phenomena:
        lines.append(f"These are the first {model.limit:,} of each kind, and no random sample.")
    empty = [paradigm.name for paradigm in model.paradigms if not paradigm.pairs]
    if empty and pairs:
        lines.append(
            f"No accuracy for {len(empty)} paradigms, with no pair to score: {', '.join(empty)}."
        )
    return "\n".join([*lines, *(f"Warning: {caveat}" for caveat in model.caveats)])


def without_empty_columns(table: Table) -> Table:
    kept = [n for n in range(len(table.columns)) if any(row[n] is not None for row in table.rows)]
    rows = [[row[n] for n in kept] for row in table.rows]
    return table._replace(columns=[table.columns[n] for n in kept], rows=rows)


def headlines(models: Sequence[ModelScore]) -> Table:
    """A row for each set, or for each phenomenon of a treebank's pairs."""
    sets = [group.name for group in models[0].sets]
    by_phenomenon = bool(models[0].phenomena)
    rows: list[list[Cell]] = []
    for model in models:
        parts: list[tuple[str | None, PairScore]] = [
            (each.name if len(sets) > 1 else None, each)
            for each in model.sets
            if each.baseline is None
        ]
        parts += [(phenomenon_name(each.name), each) for each in model.phenomena]
        rows += [[model.name, name, *score_cells(score)] for name, score in parts]
    notes = ["Accuracy is the share of pairs whose good sentence is the likelier."]
    if not SUITES.keys().isdisjoint(sets):
        notes.append("A published suite gets the mean of its paradigms, as its paper does.")
    if "syntaxgym" in sets and any(p.name in NOT_IN_THE_MEAN for p in models[0].paradigms):
        notes.append(f"SyntaxGym's mean leaves out {', '.join(NOT_IN_THE_MEAN)}.")
    notes += ["Brackets hold 95% intervals. The margin is in nats."]
    if by_phenomenon:
        notes += [FORMULA_NOTE, BASELINE_NOTE]
    if any(model.has_unequal_pieces for model in models):
        notes.append(EQUAL_PIECES_NOTE)
    if len({tuple(paradigm.pairs for paradigm in model.paradigms) for model in models}) > 1:
        notes.append(
            "The models were not scored on the same pairs: compare them by the differences."
        )
    columns = ["Model", "Pairs of" if by_phenomenon else "Set", *SCORE_COLUMNS]
    return without_empty_columns(Table(columns, rows, " ".join(notes)))


def groups(models: Sequence[ModelScore], design: Design) -> Iterator[Table]:
    """Tables by phenomenon or column; for a treebank's pairs, by kind, pieces and hardness."""
    first, is_asked_for = models[0], bool(design.by)
    if is_asked_for or len(first.groups) > max(len(first.phenomena), 1):
        yield _group_table(design.title, {model.name: model.groups for model in models}, str)
    if first.phenomena and not is_asked_for:
        yield _group_table("Kind", {model.name: model.paradigms for model in models}, kind_name)
        if any(model.has_unequal_pieces for model in models):
            rows = [[model.name, *row] for model in models for row in piece_rows(model)]
            yield Table(["Model", "Phenomenon", *PIECE_COLUMNS], rows)
    if first.hard and not design.factors:
        hard = {model.name: model.hard for model in models}
        of = phenomenon_name(str(first.hard_of))
        yield _group_table(f"Hard pairs of {of}", hard, HARD_GROUPS.__getitem__)


PIECE_COLUMNS = ("Pieces", "Accuracy", "Right", "Pairs")


def piece_rows(model: ModelScore) -> Iterator[list[Cell]]:
    for score in model.phenomena:
        for name, share in score.pieces.items():
            if share.pairs and score.has_unequal_pieces:
                named = phenomenon_name(score.name), PIECE_GROUPS[name]
                yield [*named, share.estimate, share.right, share.pairs]


def _group_table(
    title: str, by_model: Mapping[str, Sequence[PairScore]], name_of: Callable[[str], str]
) -> Table:
    names = dict.fromkeys(group.name for own in by_model.values() for group in own)
    rows: list[list[Cell]] = [
        [name_of(name), model if len(by_model) > 1 else None, *score_cells(group)]
        for name in names
        for model, own in by_model.items()
        for group in own
        if group.name == name and group.pairs + group.left_out
    ]
    return without_empty_columns(Table([title, "Model", *SCORE_COLUMNS], rows))


def effect_cells(effect: Effect) -> list[Cell]:
    """The cells under `EFFECT_COLUMNS`."""
    # Senseless pairs are of every kind, and many have no subject.
    name, subject = "senseless words", None
    if effect.kind == ATTRACTION:
        subject = value_name(effect.subject) if effect.subject else "all"
        name = amount(effect.grafts or 0, "attractor")
        if effect.words == "nonce":
            name += ", senseless"
    has_verdict = effect.items >= ENOUGH_PAIRS
    p, margin_p = (p_text(each) if has_verdict else None for each in (effect.p, effect.margin_p))
    scores = effect.harder.value, effect.control.value, Estimate(*effect), p
    return [
        name,
        subject,
        effect.items,
        effect.left_out or None,
        *scores,
        effect.nats,
        margin_p,
    ]


EFFECT_NOTE = (
    "Each row compares accuracy on the same items. The control of attractors is as many phrases "
    "that match the subject, and that of senseless words is the original sentence. The margin's "
    "difference is in nats. Each interval stands alone; p is corrected (Bonferroni) for all of a "
    "model's tests of that effect."
)


def effects(found: Sequence[Effect]) -> Block:
    if not found:
        return ""
    is_one = len({effect.model for effect in found}) == 1
    rows = [[None if is_one else effect.model, *effect_cells(effect)] for effect in found]
    return without_empty_columns(Table(["Model", *EFFECT_COLUMNS], rows, EFFECT_NOTE))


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


DIFFERENCE_COLUMNS = ("Difference", "p", "Pairs", "Better")


def difference_cells(test: AccuracyDifference) -> list[Cell]:
    return [Estimate(*test), p_text(test.p), test.pairs, test.better]


def differences(tests: Sequence[AccuracyDifference]) -> Block:
    grouped_sets = {test.set for test in tests if test.headline and test.group}
    tests = [test for test in tests if test.group or test.set not in grouped_sets]
    if not tests:
        return ""
    has_sets = len({test.set for test in tests}) > 1
    rows: list[list[Cell]] = [
        [
            *(f"{test.a} less {test.b}", test.set if has_sets else None, test.group or "all"),
            *difference_cells(test),
        ]
        for test in tests
    ]
    grouped = sum(test.group is not None for test in tests)
    families = {"tests of whole sets": len(rows) - grouped, "tests of groups": grouped}
    many = " and for the ".join(f"{n} {name}" for name, n in families.items() if n > 1)
    note = "Paired, on the pairs that both models scored."
    if many:
        note += f" Intervals and p are corrected (Bonferroni) for the {many}."
    return without_empty_columns(Table(["Models", "Set", "Group", *DIFFERENCE_COLUMNS], rows, note))


def conditions(scores: Sequence[ConditionAccuracy], title: str) -> Iterator[Table]:
    """Each condition's headlines with its seeds, and then its means on the other groups."""
    rows: list[list[Cell]] = [
        [each.name, each.group or each.set, Estimate(*each), _seeds(each.seeds), each.pairs]
        for each in scores
        if each.headline
    ]
    note = "Accuracy is the mean over seeds. Its 95% interval covers both the seeds and the items."
    yield Table(["Condition", "Set", "Accuracy", "Seeds", "Pairs"], rows, note)
    means: dict[tuple[str, str], dict[str, Cell]] = {}
    for each in scores:
        if each.group and not each.headline:
            means.setdefault((each.set, each.group), {})[each.name] = each.value
    if means:
        names = list(dict.fromkeys(each.name for each in scores))
        rows = [[group, *map(own.get, names)] for (_, group), own in means.items()]
        note = "Mean accuracy over the seeds. The JSON has each group's test."
        yield Table([title, *names], rows, note)


def _seeds(values: Sequence[float]) -> str:
    if len(values) > _MOST_SEEDS:
        return f"{len(values)} from {min(values):.1f} to {max(values):.1f}"
    return " ".join(f"{value:.1f}" for value in values)


def contrasts(tests: Sequence[Contrast]) -> Block:
    rows: list[list[Cell]] = [
        [
            test.model if test.model != tests[0].model or test.model != tests[-1].model else None,
            f"{test.a} × {test.b} (interaction)"
            if test.kind == "interaction"
            else f"{test.a} less {test.b}",
            *(
                Nats(*test),
                p_text(test.p),
                p_text(test.p_corrected),
                test.items,
            ),
        ]
        for test in tests
    ]
    columns = ["Model", "Contrast", "Difference in margin", "p", "Corrected p", "Items"]
    note = (
        "Paired t tests over items, and over a condition's seeds too. The correction is "
        "Bonferroni's, over each model's or condition's contrasts."
    )
    return without_empty_columns(Table(columns, rows, note)) if rows else ""


def weakest(model: ModelScore, frame: pd.DataFrame) -> str:
    failing = [
        paradigm for paradigm in model.paradigms if paradigm.pairs and paradigm.accuracy < 100
    ]
    failures = frame[frame["model"].eq(model.name) & frame["correct"].eq(0).fillna(False)]
    lines = []
    for paradigm in sorted(failing, key=lambda paradigm: paradigm.accuracy)[:_WEAKEST]:
        failure = failures[failures["paradigm"] == paradigm.name].iloc[0]
        lines.append(f"{paradigm.name}: {counted(paradigm)} right. It fails on")
        if pd.isna(failure["sentence_good"]):
            lines[-1] += f" item {failure['item_number']}."
        else:
            lines += [f"  good: {failure['sentence_good']}", f"  bad:  {failure['sentence_bad']}"]
    return "\n".join([f"The weakest paradigms of {model.name}:", *lines]) if lines else ""
