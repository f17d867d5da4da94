"""Where heads look from the position that predicts the target."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from treelens.analyses.trace.ranking import Planned
from treelens.models.identity import Head
from treelens.signals.terms import encode
from treelens.store.cache import cached_once

if TYPE_CHECKING:
    from treelens.models.model import Model

PLACES = ("controller", "attractor", "elsewhere")


def where_heads_look(
    model: "Model", planned: Planned, heads: Sequence[Head]
) -> list[dict[str, float]]:
    """Each head's mean shares of attention, in percent. Empty if no pair names its controller."""
    from treelens.signals.head_effects import attention_from_targets
    from treelens.signals.probabilities import cache_prefix

    marked = [(pair, plan) for pair, plan in planned if pair.span("controller")]
    if not marked or not model.tokenizer.wrapped.is_fast:
        return []
    plans = [plan for _, plan in marked]
    prefix = cache_prefix(model, attention_from_targets.__module__)
    rows = cached_once(
        prefix and [prefix, "attention", plans, heads],
        lambda: attention_from_targets(model, plans, heads),
    )
    shares = np.zeros((len(heads), len(PLACES)))
    for (pair, _), attention in zip(marked, rows, strict=True):
        places = np.full(attention.shape[1], PLACES.index("elsewhere"))
        spans = [(1, span) for span in pair.attractor_spans] + [
            (0, pair.span("controller") or (0, 0))
        ]
        for piece, (start, end) in encode(model, pair.good).spans.items():
            for place, (first, last) in spans:
                if piece < len(places) and start < last and first < end:
                    places[piece] = place
        shares += attention @ np.eye(len(PLACES))[places]
    return [dict(zip(PLACES, row.tolist(), strict=True)) for row in 100 * shares / len(marked)]
