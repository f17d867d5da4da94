"""The margins of minimal pairs while some heads' outputs are changed.

A pair's margin is the good side's log-probability less the bad side's, in nats.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from treelens.conventions import Floats
from treelens.models.head_outputs import Visit, replacing
from treelens.models.identity import Head
from treelens.models.model import Model
from treelens.models.resuming import Resumer
from treelens.progress import progress_bar
from treelens.signals.probabilities import finite, read_terms
from treelens.signals.queries import Batch, Query, run_queries
from treelens.signals.terms import PairPlan


class Sides:
    """Some pairs' terms in one list, with each term's pair and its sign in the margin."""

    def __init__(self, plans: Sequence[PairPlan]) -> None:
        self.terms = [term for plan in plans for term in (*plan.good, *plan.bad)]
        self.pairs = np.repeat(range(len(plans)), [len(p.good) + len(p.bad) for p in plans])
        self.signs = np.array([s for p in plans for s in [1] * len(p.good) + [-1] * len(p.bad)])

    def margins(self, values: Floats) -> Floats:
        return np.bincount(self.pairs, self.signs * values).astype(float)


class Change(NamedTuple):
    heads: Sequence[Head]
    visit_for: Callable[[Batch], Visit]


def margins_under(
    model: Model, sides: Sides, queries: Sequence[Query], changes: Sequence[Change]
) -> Floats:
    """(1 + changes, pairs): intact, and under each change. There is a query for each term."""
    resumer = Resumer(model.engine.network, model.engine.sources, model.info.causal)
    model.head_outputs.check()

    @torch.no_grad()
    def run(batch: Batch) -> Floats:
        with resumer.recording():
            found = [read_terms(model, batch, sides.terms)]
        for heads, visit_for in changes:
            with resumer.resuming(min(heads)[0]) as skipped:  # noqa: SIM117
                with model.head_outputs(visit_for(batch), skipped):
                    found.append(read_terms(model, batch, sides.terms))
        return finite(model, torch.stack(found))

    values = np.zeros((1 + len(changes), len(queries)))
    with progress_bar("changing heads", len(queries), "pieces") as bar:
        for batch, found in run_queries(model, queries, run):
            values[:, batch.queries] = found
            bar.update(len(batch.queries))
    return np.array([sides.margins(row) for row in values])


def margins_without(
    model: Model, plans: Sequence[PairPlan], head_sets: Sequence[Sequence[Head]], replacement: str
) -> Floats:
    """As `margins_under`, with each set replaced at every position, by `zero` or by its `mean`."""
    sides = Sides(plans)
    queries = [Query(term.ids, term.position) for term in sides.terms]
    values = _means_over_all_positions(model, queries) if replacement == "mean" else None
    changes = [Change(heads, partial(_everywhere, heads, values)) for heads in head_sets]
    return margins_under(model, sides, queries, changes)


def _everywhere(heads: Sequence[Head], values: Tensor | None, _: Batch) -> Visit:
    return replacing(heads, values)


def _means_over_all_positions(model: Model, queries: Sequence[Query]) -> Tensor:
    """(blocks, heads, head width), over the distinct inputs."""

    @torch.no_grad()
    def run(batch: Batch) -> Tensor:
        sums: dict[int, Tensor] = {}

        def add_up(layer: int, outputs: Tensor) -> None:
            sums[layer] = outputs.float().sum((0, 1)).cpu()

        with model.head_outputs(add_up):
            model.engine.logits_at(batch.inputs, batch.rows[:1], batch.columns[:1])
        return by_block(model, sums)

    total, pieces = torch.zeros(()), 0
    for batch, sums in run_queries(model, queries, run, pack=False):
        total, pieces = total + sums, pieces + batch.inputs["input_ids"].numel()
    return total / pieces


def by_block(model: Model, by_layer: dict[int, Tensor]) -> Tensor:
    """Stacked, with zeros for a block that has no attention. Narrower heads are filled up too."""
    width = max(values.shape[-1] for values in by_layer.values())
    filled = {n: torch.nn.functional.pad(v, (0, width - v.shape[-1])) for n, v in by_layer.items()}
    nothing = torch.zeros_like(next(iter(filled.values())))
    return torch.stack([filled.get(block, nothing) for block in range(model.info.depth)])
