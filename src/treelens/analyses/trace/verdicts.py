"""A trace's verdict: what the heads remove, and then for which values they turn the choice."""

from collections.abc import Sequence
from typing import NamedTuple

from treelens.grammar.kinds import value_name
from treelens.interventions.measured import ENOUGH_OF_A_VALUE, Measured, Part
from treelens.interventions.trial import ADJACENT, PairTrial
from treelens.interventions.verdict import why_no_verdict
from treelens.stats.estimate import Estimate
from treelens.views.changed_heads import (
    NAMED_HEADS,
    and_list,
    best_count,
    describe_size,
    heads_text,
)
from treelens.wording import amount

CHANCE = 50


class Turn(NamedTuple):
    """`heads` counts the fewest that turn the model for every value, if any do."""

    heads: int | None
    sentence: str


def why_nothing_to_trace(trial: PairTrial, intact: Measured) -> str | None:
    if cause := why_no_verdict(trial):
        return cause
    if trial.replacement == "patch":
        # What is patched is the margin, of which a preference for one side takes nothing away.
        if intact.nats.low > 0:
            return None
        doubt = (
            f"The model's margin is not surely above zero ({_with_interval(intact.nats, ' nats')})"
        )
    elif intact.right.low > CHANCE:
        return None
    else:
        doubt = f"The model is not surely above chance ({_with_interval(intact.right, '% right')})"
    return f"{doubt} on {_coverage(trial)}, so there is nothing to trace.{_other_pairs(trial)}"


def _with_interval(estimate: Estimate, unit: str) -> str:
    value, low, high = (f"{number:.{estimate.digits}f}" for number in estimate)
    return f"{value}{unit}, 95% interval {low} to {high}"


def describe_removal(
    trial: PairTrial, intact: Measured, named: Measured, controls: Sequence[Measured]
) -> str:
    change = "Patching" if trial.replacement == "patch" else "Changing"
    heads = f"{best_count(len(named.heads))} ({heads_text(named.heads, NAMED_HEADS)})"
    return (
        f"{change} {heads} {describe_size(named, controls, trial.whole_name)}. "
        f"Accuracy goes {_course(intact, named)} on {_coverage(trial)}.{_other_pairs(trial)}"
    )


def _coverage(trial: PairTrial) -> str:
    """Say on what the accuracy is measured, since `judge` gives another for the same kind."""
    pairs = f"{trial.size:,} {trial.unit}s"
    return f"{pairs}, each value weighing alike" if trial.weighs_values else pairs


def _other_pairs(trial: PairTrial) -> str:
    if not (count := trial.intake.left_out[ADJACENT]):
        return ""
    pairs = amount(count, "easy pair")
    return (
        f" Unlike the score on grammar, this leaves out {pairs} whose two words are adjacent, "
        "where a causal model needs no head."
    )


def is_turned(part: Part) -> bool:
    return part.changed.right.high < CHANCE < part.intact.accuracy


def find_turn(
    trial: PairTrial, intact: Measured, curve: Sequence[Measured], values: Sequence[Sequence[Part]]
) -> Turn:
    """Test each value for a fall surely below chance, at each point up to the named heads.

    `values` has the pairs of each value at each of those points.
    """
    if not trial.can_turn:
        return Turn(None, "")
    judged = [[part for part in parts if part.pairs >= ENOUGH_OF_A_VALUE] for parts in values]
    if not values[0]:
        judged = [[Part("", 0, intact, point)] for point in curve]
    turned = [list(filter(is_turned, parts)) for parts in judged]
    needed = max(len(judged[0]), min(2, len(values[0])), 1)
    counts = [len(point.heads) for point in curve]
    fewest = next(
        (n for n, parts in zip(counts, turned, strict=True) if len(parts) == needed), None
    )
    resisting = [part for part in judged[-1] if part not in turned[-1]]
    if not values[0]:
        surely = "surely" if turned[-1] else "not surely"
        sentence = f"The model is {surely} turned to the bad sentence."
    elif turned[-1]:
        sentence = f"The model is turned to the bad sentence for {_each(turned[-1])}"
        sentence += f", but not surely for {_each(resisting)}." if resisting else "."
    else:
        doubt = f"The model is not surely turned to the bad sentence for {_each(resisting, 'or')}."
        sentence = doubt if resisting else ""
    if rare := [value_name(part.name) for part in values[-1] if part not in judged[-1]]:
        sentence += f" There are too few pairs to say for {and_list(rare)}."
    if fewest and fewest < counts[-1]:
        turns = "already turns it" if fewest == 1 else "already turn it"
        sentence += f" {best_count(fewest).capitalize()} {turns}."
    return Turn(fewest, sentence.strip())


def _course(before: Measured, after: Measured) -> str:
    return f"from {before.accuracy:.0f}% to {after.accuracy:.0f}%"


def _each(parts: Sequence[Part], joiner: str = "and") -> str:
    return f" {joiner} ".join(
        f"{value_name(part.name)} ({_course(part.intact, part.changed)} of {part.pairs:,})"
        for part in parts
    )
