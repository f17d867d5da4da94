"""What a change to some heads cost, and whether that is more than random heads cost."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from treelens.conventions import Floats
from treelens.grammar.intake import ENOUGH_PAIRS, Intake
from treelens.models.identity import Head
from treelens.stats.controls import ENOUGH_CONTROLS, rank_p
from treelens.stats.gaps import LEVEL, mean_gap


@dataclass(frozen=True)
class Outcome:
    """`accuracy` is a percentage, in which a tie is wrong; `margin` is a mean, in nats."""

    accuracy: float
    margin: float
    heads: list[Head] = field(default_factory=list)


@dataclass(frozen=True)
class Change:
    """With its paired 95% interval over pairs."""

    difference: float
    low: float
    high: float


class ControlTest(NamedTuple):
    p: float | None
    exceeds: bool
    verdict: str


def outcome(margins: Floats, heads: Sequence[Head] = ()) -> Outcome:
    if not len(margins):
        return Outcome(np.nan, np.nan)
    return Outcome(float(100 * (margins > 0).mean()), float(margins.mean()), list(heads))


def mean_margin(margins: Floats, sentences: Sequence[str] = ()) -> Change:
    """Pairs that are made from one sentence count as one."""
    gap = mean_gap(margins, float(np.sqrt(np.mean(margins**2))), clusters=sentences)
    return Change(gap.value, *gap.bounds)


def changes(
    margins: Floats, others: Sequence[Floats], sentences: Sequence[str] = ()
) -> dict[str, Change]:
    """In `accuracy` and in `margin`, against the mean of the others."""
    right = 100 * ((margins > 0) - (np.array(others) > 0).mean(0))
    accuracy = mean_gap(right, 100, clusters=sentences)
    return {
        "accuracy": Change(accuracy.value, *accuracy.percent_bounds),
        "margin": mean_margin(margins - np.mean(others, axis=0), sentences),
    }


def judge_loss(
    subject: str,
    changed: Floats,
    controls: Sequence[Floats],
    loss: Change,
    intake: Intake,
    asked: int,
) -> ControlTest:
    """`subject` names the change, `loss` is that of the margin, and `asked` counts the controls."""
    margin, others = float(changed.mean()), [float(control.mean()) for control in controls]
    p, count = rank_p(margin, others), len(controls)
    if len(changed) < ENOUGH_PAIRS:
        return ControlTest(p, False, f"No verdict: {len(changed)} distinct pairs are too few.")
    if intake.is_foreign:
        share = f"{intake.unknown_percent:.0f}%"
        return ControlTest(p, False, f"No verdict: {share} of the pieces are unknown to the model.")
    effect = "lowers the margin" if loss.high < 0 else "does not surely lower the margin"
    if p is None or count < ENOUGH_CONTROLS:
        cause = f"these layers allow only {count}" if count < asked else f"you asked for {count}"
        verdict = (
            f"{subject} {effect}. No verdict against the controls: a p of {LEVEL} takes "
            f"{ENOUGH_CONTROLS} distinct ones, and {cause}."
        )
        return ControlTest(p, False, verdict)
    as_low = sum(other <= margin for other in others)
    counted = f"{as_low} of {count} leave it as low, p = {p:.3f}"
    if p > LEVEL:
        link = "but" if loss.high < 0 else "and"
        return ControlTest(
            p, False, f"{subject} {effect}, {link} does not exceed the controls ({counted})."
        )
    link = "and its effect exceeds" if loss.high < 0 else "though on these pairs it exceeds"
    return ControlTest(p, True, f"{subject} {effect}, {link} the controls ({counted}).")
