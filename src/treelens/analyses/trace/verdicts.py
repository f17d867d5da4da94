"""How few heads turn the model's choice, claimed only as far as it holds for each value."""

from collections.abc import Sequence
from typing import NamedTuple

from treelens.grammar.kinds import value_name
from treelens.interventions.trial import ENOUGH_OF_A_VALUE, Measured, Part
from treelens.report.table import cell_text

CHANCE = 50


class Turn(NamedTuple):
    """
    place: the point of the curve that the verdict names
    holds: whether those heads turn the model for every value
    is_claim: whether the finding says anything of them, which controls must then bear out
    """

    place: int
    holds: bool
    finding: str
    is_claim: bool = True


def find_turn(
    intact: Measured, curve: Sequence[Measured], values: Sequence[Sequence[Part]], replacement: str
) -> Turn:
    """`values` has the pairs of each value, at each point of the curve."""
    if replacement == "patch":
        return _halving(curve)
    judged = [[part for part in parts if part.pairs >= ENOUGH_OF_A_VALUE] for parts in values]
    if not values[0]:
        judged = [[Part("", 0, intact, point)] for point in curve]
    turned = [
        [part for part in parts if part.changed.high < CHANCE < part.intact.accuracy]
        for parts in judged
    ]
    place = max(range(len(curve)), key=lambda place: len(turned[place]))
    if not turned[place]:
        finding = (
            f"No small set of heads surely makes the model prefer the bad sentence: with the best "
            f"{_count(curve[-1])} changed, accuracy goes {_course(intact, curve[-1])}."
        )
        return Turn(len(curve) - 1, False, finding, is_claim=False)
    holds = len(turned[place]) == len(judged[place]) >= min(2, len(values[place]))
    opening = f"Changing {_count(curve[place])} turns the model to the bad sentence"
    if not values[0]:
        return Turn(place, True, f"{opening}: accuracy goes {_course(intact, curve[place])}.")
    resisting = [part for part in judged[place] if part not in turned[place]]
    rare = [value_name(part.name) for part in values[place] if part not in judged[place]]
    finding = f"{opening} for {_each(turned[place])}"
    finding += f", but not surely for {_each(resisting)}." if resisting else "."
    finding += f" There are too few pairs to say for {' and '.join(rare)}." if rare else ""
    return Turn(place, holds, finding)


def _halving(curve: Sequence[Measured]) -> Turn:
    """Patching takes the margin to zero at most, so the claim is about the share removed."""
    halving = (n for n, point in enumerate(curve) if point.effect_low > max(point.margin_high, 0))
    place = next(halving, len(curve) - 1)
    point = curve[place]
    finding = (
        f"Patching {_count(point)} removes {point.share or 0:.0f}% of the shared word's margin, "
        f"{cell_text(point.lost)} nats."
    )
    return Turn(place, False, finding)


def at_chance(intact: Measured) -> str:
    return (
        f"The model is not surely above chance on these pairs ({cell_text(intact.estimate)}% "
        "right), so there is nothing to trace."
    )


def _count(point: Measured) -> str:
    return "one head" if len(point.heads) == 1 else f"{len(point.heads)} heads"


def _course(before: Measured, after: Measured) -> str:
    return f"from {before.accuracy:.0f}% to {after.accuracy:.0f}%"


def _each(parts: Sequence[Part]) -> str:
    return " and ".join(
        f"{value_name(part.name)} (accuracy {_course(part.intact, part.changed)})" for part in parts
    )
