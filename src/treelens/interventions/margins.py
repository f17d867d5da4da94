"""The margins of minimal pairs under sets of edits, measured exactly.

This module decides which shortcuts a set allows, so that no caller has to know of them.
"""

from collections.abc import Callable, Hashable, Sequence
from contextlib import nullcontext
from itertools import groupby
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch

from treelens.conventions import Floats
from treelens.grammar.probabilities import cache_prefix, finite, read_terms
from treelens.interventions.editor import Editor
from treelens.interventions.edits import EVERYWHERE, Edit, Means
from treelens.interventions.pair_terms import PairTerms
from treelens.interventions.resuming import Resumer
from treelens.interventions.stages import KEPT_BYTES, IntactStates, plan_stages
from treelens.interventions.unchanged_pieces import sparing_unchanged_pieces
from treelens.models.model import Model
from treelens.progress import progress_bar
from treelens.signals.queries import Batch, Query, can_pack, query_budget, run_queries
from treelens.store.cache import cached_once

# For some pairs, each batch's intact values and its blocks' outputs, which later calls need too.
_intact: WeakKeyDictionary[PairTerms, dict[Hashable, tuple[Floats, list[Any]]]]
_intact = WeakKeyDictionary()


def margins_under(
    model: Model, asked: PairTerms, edit_sets: Sequence[Sequence[Edit]], means: Means | None = None
) -> Floats:
    """The margins intact and under each set, as (1 + sets, pairs), in nats. Repeats run once."""
    keys = [(), *map(tuple, edit_sets)]
    variants = list(dict.fromkeys(keys))
    editor = Editor(model, asked, variants, means)
    model.sites.check({edit.spot.site for edits in variants for edit in edits})
    prefix = cache_prefix(model, __name__)
    key = [prefix, asked.cache_key(editor.places), variants, editor.digest()] if prefix else None
    is_packed = can_pack(model) and EVERYWHERE not in editor.places
    run = _side_by_side if is_packed else _one_after_another

    def compute() -> list[Floats]:
        editor.read_twins()
        with model.engine.without_attention_maps():
            return [run(model, asked, editor)]

    (logs,) = cached_once(key, compute)
    return np.array([asked.margins(logs[variants.index(key)]) for key in keys])


def _side_by_side(model: Model, asked: PairTerms, editor: Editor) -> Floats:
    """Run a causal model's variants together, so that the pieces before an edit run once.

    Variants that change only high blocks run together afterwards, from the intact states there.
    """
    by_variant = [
        asked.queries({edit.spot.place for edit in edits}, variant)
        for variant, edits in enumerate(editor.variants)
    ]
    resumer, terms = Resumer(model), asked.terms * len(by_variant)
    stages = plan_stages(model, by_variant, editor)
    states = IntactStates(asked, [start for start in stages if start])
    logs = np.zeros((len(by_variant), len(asked.terms)))
    for start, variants in stages.items():
        numbers = np.arange(logs.size).reshape(logs.shape)[variants].ravel()

        @torch.no_grad()
        def run(batch: Batch, start: int = start, numbers: Any = numbers) -> Floats:
            batch = batch._replace(queries=numbers[batch.queries].tolist())
            below = [states.laid_out(start, batch)] * start if start else []
            with (
                resumer.skipping(below),
                resumer.recording() as outputs,
                editor.editing(editor.cells(batch), start),
            ):
                values = finite(model, read_terms(model, batch, terms))
            states.keep(batch, outputs)
            return values

        queries = [query for variant in variants for query in by_variant[variant]]
        logs[variants] = _gathered(model, queries, run, ()).reshape(len(variants), -1)
    return logs


def _one_after_another(model: Model, asked: PairTerms, editor: Editor) -> Floats:
    """Each variant runs from its first edited block on, since those below give what they gave."""
    resumer, terms = Resumer(model), asked.terms * len(editor.variants)
    edited = range(1, len(editor.variants))
    starts = {variant: resumer.latest_start(editor.first_layer(variant)) for variant in edited}
    order = sorted(starts, key=starts.__getitem__)
    # A pass over few pieces mostly waits for the weights, so it takes several variants.
    can_stack = model.engine.is_plain_bert or can_pack(model)
    # On a GPU, finding the changed pieces would make each step wait.
    can_spare = model.engine.is_plain_bert and model.device.type == "cpu"
    network = model.engine.network
    pieces = sum(map(len, {term.ids for term in asked.terms}))
    piece_bytes = model.info.depth * model.width * network.dtype.itemsize
    kept = _intact.setdefault(asked, {}) if pieces * piece_bytes <= KEPT_BYTES else None

    def intact(batch: Batch) -> tuple[Floats, list[Any]]:
        layout = (batch.queries, batch.places, batch.rows.tolist(), *batch.paths)
        key = batch.inputs["input_ids"].shape, *map(tuple, layout)
        if kept is not None and key in kept:
            return kept[key]
        with resumer.recording() as outputs:
            values = finite(model, read_terms(model, batch, asked.terms))
        if kept is not None:
            kept[key] = values, outputs
        return values, outputs

    def changed(batch: Batch, variants: list[int], below: list[Any]) -> Floats:
        stacked = _stacked(batch, [variant * len(asked.terms) for variant in variants])
        with (
            resumer.skipping(below, len(variants)),
            editor.editing(editor.cells(stacked), len(below)),
        ):
            return finite(model, read_terms(model, stacked, terms)).reshape(len(variants), -1)

    @torch.no_grad()
    def run(batch: Batch) -> Floats:
        logs = np.zeros((len(editor.variants), len(batch.queries)))
        logs[0], outputs = intact(batch)
        size = max(1, budget // batch.inputs["input_ids"].numel()) if can_stack else 1
        stacks = [order[first : first + size] for first in range(0, len(order), size)]
        for start, alike in groupby(stacks, lambda variants: starts[variants[0]]):
            with sparing_unchanged_pieces(network, start) if can_spare else nullcontext():
                for variants in alike:
                    logs[variants] = changed(batch, variants, outputs[:start])
        return logs

    queries = asked.queries(editor.places)
    if EVERYWHERE in editor.places and (asked.is_patched or len(asked.values) > 1):
        owners = zip(queries, asked.pairs.tolist(), asked.signs.tolist(), strict=True)
        queries = [
            query._replace(owner=(pair, sign), private_from=0) for query, pair, sign in owners
        ]
    budget = query_budget(model, max(len(term.ids) for term in asked.terms)) * 3 // 4
    return _gathered(model, queries, run, (len(editor.variants),))


def _gathered(
    model: Model, queries: Sequence[Query], run: Callable[[Batch], Floats], shape: tuple[int, ...]
) -> Floats:
    logs = np.zeros((*shape, len(queries)))
    with progress_bar("changing the model", len(queries), "pieces") as bar:
        for batch, values in run_queries(model, queries, run):
            logs[..., batch.queries] = values
            bar.update(len(batch.queries))
    return logs


def _stacked(batch: Batch, offsets: Sequence[int]) -> Batch:
    """A copy of the batch for each offset, which is added to the numbers of its queries."""
    copies, height = range(len(offsets)), len(batch.inputs["input_ids"])
    return Batch(
        inputs={name: torch.cat([values] * len(offsets)) for name, values in batch.inputs.items()},
        rows=torch.cat([batch.rows + copy * height for copy in copies]),
        columns=batch.columns.repeat(len(offsets)),
        queries=[query + offset for offset in offsets for query in batch.queries],
        places=[place + copy * len(batch.rows) for copy in copies for place in batch.places],
        paths=batch.paths * len(offsets),
    )
