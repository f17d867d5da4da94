"""The role of each piece in a pair: where it stands relative to the controller and the target."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from treelens.conventions import Ints
from treelens.grammar.minimal_pairs import MinimalPair, Span
from treelens.grammar.terms import Encoded, PairPlan, Term, encode

if TYPE_CHECKING:
    from treelens.models.model import Model

ROLES = ("before", "controller", "between", "attractor", "target", "after", "special")
BEFORE, CONTROLLER, BETWEEN, ATTRACTOR, TARGET, AFTER, SPECIAL = range(len(ROLES))


def piece_roles(model: "Model", pair: MinimalPair, plan: PairPlan) -> list[Ints]:
    """The role of each piece of the good sentence and of the bad one, as an index of `ROLES`.

    The target is the compared word in a masked model, and in a causal one the positions that
    predict it. Where the sentences differ before a shared word, that difference is the controller.
    """
    good, bad = encode(model, pair.good), encode(model, pair.bad)
    if plan.causes:
        controllers = [list(cause) for cause in plan.causes]
        attractors: list[list[int]] = [[], []]
    else:
        shift, end = len(bad.ids) - len(good.ids), plan.forms[0].stop
        named = ([span] if (span := pair.span("controller")) else [], pair.attractor_spans)
        controllers, attractors = (
            [pieces, [n + shift if n >= end else n for n in pieces]]
            for pieces in (_pieces_in(good, spans) for spans in named)
        )
    sides = zip(
        (good, bad), plan.forms, (plan.good, plan.bad), controllers, attractors, strict=True
    )
    return [_roles_in(model.info.causal, *side) for side in sides]


def _pieces_in(sentence: Encoded, spans: Sequence[Span]) -> list[int]:
    return [
        piece
        for piece, (start, end) in sentence.spans.items()
        if any(start < last and first < end for first, last in spans)
    ]


def _roles_in(
    causal: bool,
    sentence: Encoded,
    form: range,
    terms: Sequence[Term],
    controller: list[int],
    attractors: list[int],
) -> Ints:
    anchors = [*controller, form.start, form.stop - 1]
    places = np.arange(len(sentence.ids))
    roles = np.select([places < min(anchors), places > max(anchors)], [BEFORE, AFTER], BETWEEN)
    roles[~np.isin(places, list(sentence.word_ends))] = SPECIAL
    roles[attractors] = ATTRACTOR
    roles[controller] = CONTROLLER
    roles[[term.position for term in terms] if causal else list(form)] = TARGET
    return roles
