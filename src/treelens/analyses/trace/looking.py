"""Where heads look from the position that predicts the target."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from treelens.conventions import Floats
from treelens.grammar.terms import PairPlan, Planned, encode
from treelens.models.identity import Head
from treelens.store.cache import cached_once

if TYPE_CHECKING:
    from treelens.models.model import Model

PLACES = ("controller", "attractor", "elsewhere")


def where_heads_look(
    model: "Model", planned: Planned, heads: Sequence[Head]
) -> list[dict[str, float]]:
    """Each head's mean shares of attention, in percent. Empty if no pair names its controller."""
    from treelens.grammar.probabilities import cache_prefix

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


def attention_from_targets(
    model: "Model", plans: Sequence[PairPlan], heads: Sequence[Head]
) -> list[Floats]:
    """For each pair (heads, pieces): the attention of its first predicting position."""
    import torch

    from treelens.signals.queries import Batch, Query, run_queries

    indices = [model.info.index(*head) for head in heads]
    layers = max(indices) // model.info.heads + 1

    @torch.no_grad()
    def run(batch: Batch) -> Floats:
        rows: list[Any] = []

        def keep(attention: Any) -> None:
            places = (batch.rows.to(attention.device), batch.columns.to(attention.device))
            rows.append(attention[places[0], :, places[1]].float().cpu())

        model.engine.read(batch.inputs["input_ids"], layers, keep)
        return torch.cat(rows, 1)[:, indices].numpy()

    queries = [Query(plan.good[0].ids, plan.good[0].position) for plan in plans]
    found: dict[int, Floats] = {}
    for batch, rows in run_queries(
        model, queries, run, pack=False, concurrent=model.engine.concurrent
    ):
        found |= dict(zip(batch.queries, rows[batch.places], strict=True))
    return [found[number] for number in range(len(plans))]
