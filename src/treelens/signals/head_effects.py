"""What heads give, and what changing that does, at the positions that predict a pair's target."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from treelens.conventions import Floats, Ints
from treelens.models.head_outputs import Visit
from treelens.models.identity import Head
from treelens.models.model import Model
from treelens.progress import progress_bar
from treelens.signals.changed_margins import Change, Sides, by_block, margins_under
from treelens.signals.probabilities import finite, read_terms
from treelens.signals.queries import Batch, Query, can_pack, run_queries
from treelens.signals.terms import PairPlan


class Sums(NamedTuple):
    """Over each group's pairs. Each is (groups, blocks, heads, head width).

    outputs: each pair's mean output at its predicting positions
    gradients: of its margin, with respect to the outputs at those positions
    products: gradient times output
    """

    outputs: Floats
    gradients: Floats
    products: Floats


class Patch(NamedTuple):
    """A changed output becomes `shifts[groups[pair]]`, plus itself if it `adds`."""

    shifts: Floats
    groups: Ints
    adds: bool


def _queries(plans: Sequence[PairPlan], variant: int = 0) -> list[Query]:
    """What is changed for one pair must not reach another that begins alike."""
    return [
        Query(term.ids, term.position, (number, variant), plan.good[0].position)
        for number, plan in enumerate(plans)
        for term in (*plan.good, *plan.bad)
    ]


def _of_each_place(batch: Batch, by_query: Ints) -> Tensor:
    values = np.zeros(len(batch.rows), int)
    values[batch.places] = by_query[batch.queries]
    return torch.from_numpy(values)


def sums_by_group(model: Model, plans: Sequence[PairPlan], groups: Ints) -> Sums:
    """From one forward and one backward pass. No weight gets a gradient."""
    sides = Sides(plans)
    shares = 1 / np.bincount(sides.pairs)[sides.pairs]
    count = int(groups.max()) + 1

    def run(batch: Batch) -> Tensor:
        outputs: dict[int, Tensor] = {}
        probes: dict[int, Tensor] = {}

        def probe(layer: int, given: Tensor) -> Tensor:
            places = (batch.rows.to(given.device), batch.columns.to(given.device))
            outputs[layer] = given[places].detach()
            probes[layer] = torch.zeros_like(outputs[layer], requires_grad=True)
            return given.index_put(places, probes[layer], accumulate=True)

        with torch.enable_grad(), model.head_outputs(probe):
            values = read_terms(model, batch, sides.terms)
            total = values @ torch.from_numpy(sides.signs[batch.queries]).to(values)
        found = torch.autograd.grad(total, list(probes.values()))
        output, gradient = (
            by_block(
                model,
                {layer: part.float().cpu() for layer, part in zip(probes, parts, strict=True)},
            )
            for parts in (outputs.values(), found)
        )
        share = torch.from_numpy(np.bincount(batch.places, shares[batch.queries])).float()
        parts = torch.stack([output * share[:, None, None], gradient, gradient * output])
        members = torch.nn.functional.one_hot(_of_each_place(batch, groups[sides.pairs]), count)
        return torch.einsum("pg,sbphw->sgbhw", members.float(), parts)

    total = torch.zeros((), dtype=torch.float64)
    queries = _queries(plans)
    with torch.inference_mode(False), progress_bar("ranking heads", len(queries), "pieces") as bar:
        # A backward pass keeps every layer's states, so its batches are smaller.
        for batch, sums in run_queries(model, queries, run, share_of_budget=0.4):
            total = total + sums
            bar.update(len(batch.queries))
    return Sums(*finite(model, total))


def patched_margins(
    model: Model, plans: Sequence[PairPlan], head_sets: Sequence[Sequence[Head]], patch: Patch
) -> Floats:
    """(1 + sets, pairs): intact, and with each set of heads changed."""
    sides = Sides(plans)
    chosen = torch.zeros((1 + len(head_sets), model.info.depth, model.info.heads), dtype=torch.bool)
    for variant, heads in enumerate(head_sets, 1):
        for layer, head in heads:
            chosen[variant, layer, head] = True
    shifts = torch.from_numpy(patch.shifts).float()

    def visit_for(variants: Ints, groups: Ints, batch: Batch) -> Visit:
        """`variants` and `groups` are by query."""
        variant, group = (_of_each_place(batch, by_query) for by_query in (variants, groups))

        def visit(layer: int, outputs: Tensor) -> Tensor | None:
            is_changed = chosen[variant, layer, :, None].to(outputs.device)
            if not is_changed.any():
                return None
            places = (batch.rows.to(outputs.device), batch.columns.to(outputs.device))
            old = outputs[places]
            new = shifts[group, layer, :, : old.shape[-1]].to(old.device) + patch.adds * old.float()
            return outputs.index_put(places, torch.where(is_changed, new.to(old), old))

        return visit

    groups = patch.groups[sides.pairs]
    if not can_pack(model):
        changes = [
            Change(heads, partial(visit_for, np.full(len(groups), variant), groups))
            for variant, heads in enumerate(head_sets, 1)
        ]
        return margins_under(model, sides, _queries(plans), changes)
    # The words before the target run once, and each set of heads adds only the target's positions.
    queries = [query for variant in range(len(chosen)) for query in _queries(plans, variant)]
    by_query = np.repeat(range(len(chosen)), len(groups)), np.tile(groups, len(chosen))
    terms = sides.terms * len(chosen)

    @torch.no_grad()
    def run(batch: Batch) -> Floats:
        with model.head_outputs(visit_for(*by_query, batch)):
            return finite(model, read_terms(model, batch, terms))

    values = np.zeros(len(queries))
    with progress_bar("changing heads", len(queries), "pieces") as bar:
        for batch, found in run_queries(model, queries, run):
            values[batch.queries] = found
            bar.update(len(found))
    return np.array([sides.margins(row) for row in values.reshape(len(chosen), -1)])


def attention_from_targets(
    model: Model, plans: Sequence[PairPlan], heads: Sequence[Head]
) -> list[Floats]:
    """For each pair (heads, pieces): the attention of its first predicting position."""
    indices = [model.info.index(*head) for head in heads]
    layers = max(indices) // model.info.heads + 1

    @torch.no_grad()
    def run(batch: Batch) -> Floats:
        rows: list[Tensor] = []

        def keep(attention: Tensor) -> None:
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
