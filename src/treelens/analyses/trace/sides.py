"""The pairs that rank the heads, and those on which the changes are measured."""

import random
from collections.abc import Collection, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from treelens.errors import Unanswerable, option
from treelens.grammar.intake import Intake, describe_left_out
from treelens.grammar.minimal_pairs import MinimalPair
from treelens.grammar.terms import Planned

if TYPE_CHECKING:
    from treelens.models.model import Model

ADJACENT = "no word stands between the controller and the target, so a causal model needs no head"
NO_VALUES = "the pair has no value or no bad value"
NO_MEAN = "no pair that ranks the heads has one of its values"


class Side(NamedTuple):
    planned: Planned
    intake: Intake


def choose_replacement(asked: str | None, pairs: Sequence[MinimalPair]) -> str:
    has_values = any(all(pair.values) for pair in pairs)
    if asked == "swap" and not has_values:
        raise Unanswerable(
            "swap needs pairs with `value` and `bad_value`, as `treelens pairs` writes them. Use "
            f"{option('replacement', 'mean')}."
        )
    return asked or ("swap" if has_values else "mean")


def take(
    model: "Model",
    pairs: Sequence[MinimalPair],
    scoring: str,
    replacement: str,
    limit: int,
    known_values: Collection[str] | None = None,
) -> Side:
    """The first `limit` pairs that the model can fairly be asked."""
    intake = Intake(model, scoring, distinct=True)
    objection = partial(_objection, model.info.causal, replacement, known_values)
    planned = intake.eligible(pairs, limit, objection)
    if not planned:
        raise Unanswerable(f"no pair can be traced. {describe_left_out(intake.left_out)}")
    return Side(planned, intake)


def _objection(
    causal: bool, replacement: str, known_values: Collection[str] | None, pair: MinimalPair
) -> str | None:
    controller, target = pair.span("controller"), pair.span("target")
    if causal and controller and target and not pair.good[controller[1] : target[0]].strip():
        return ADJACENT
    if replacement != "swap":
        return None
    if not all(pair.values):
        return NO_VALUES
    is_known = known_values is None or all(value in known_values for value in pair.values)
    return None if is_known else NO_MEAN


def split_in_two(planned: Planned) -> tuple[list[MinimalPair], list[MinimalPair]]:
    """A seeded half of the sentences for each side, since a file may be sorted in any way."""
    sentences = list(dict.fromkeys(pair.good for pair, _ in planned))
    if len(sentences) < 2:
        raise Unanswerable("one sentence cannot be split in two: give more, or pairs to test on")
    held_out = set(random.Random(0).sample(sentences, len(sentences) // 2))
    first, second = (
        [pair for pair, _ in planned if (pair.good in held_out) == side] for side in (False, True)
    )
    return first, second
