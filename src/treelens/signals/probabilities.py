"""How much likelier a model finds the good sentence of a pair than the bad one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from treelens.conventions import Floats
from treelens.errors import TreelensError
from treelens.models.batches import run_in_batches
from treelens.models.devices import batch_budget
from treelens.models.model import Model
from treelens.treebank.minimal_pairs import MinimalPair

Ids = tuple[int, ...]


class Term(NamedTuple):
    """The log-probability of `piece` at `position` of this input adds to a margin, by `sign`."""

    ids: Ids
    position: int
    piece: int
    sign: int


class _Encoded(NamedTuple):
    ids: Ids
    # For each piece of the sentence itself, where its word ends.
    word_ends: dict[int, int]


def plan_pair(model: Model, pair: MinimalPair, scoring: str) -> list[Term] | None:
    """None if the pair cannot be scored so."""
    good, bad = (_encode(model, text) for text in pair)
    if max(len(good.ids), len(bad.ids)) > model.tokenizer.window or good.ids == bad.ids:
        return None
    if scoring == "sentence":
        return [*_sentence_terms(model, good, 1), *_sentence_terms(model, bad, -1)]
    differing = [n for n, (a, b) in enumerate(zip(good.ids, bad.ids, strict=False)) if a != b]
    if len(good.ids) != len(bad.ids) or len(differing) != 1:
        return None
    (slot,) = differing
    if slot == 0:  # without a start token, nothing predicts the first piece
        return None
    seen, at = (
        (good.ids[:slot], slot - 1)
        if model.info.causal
        else (_masked(model, good.ids, slot, slot + 1), slot)
    )
    return [Term(seen, at, good.ids[slot], 1), Term(seen, at, bad.ids[slot], -1)]


def _encode(model: Model, text: str) -> _Encoded:
    found = model.tokenizer.wrapped(
        text, split_special_tokens=True, return_special_tokens_mask=True, verbose=False
    )
    places = [n for n, special in enumerate(found["special_tokens_mask"]) if not special]
    if model.info.causal:
        ids = (*model.tokenizer.prefix, *(found["input_ids"][n] for n in places))
        return _Encoded(ids, {n: n + 1 for n in range(len(model.tokenizer.prefix), len(ids))})
    if not model.tokenizer.wrapped.is_fast:
        raise TreelensError(
            f"the tokenizer of {model.info.name} cannot say which pieces form a word"
        )
    words = found.word_ids()
    ends = {words[n]: n + 1 for n in places}
    return _Encoded(tuple(found["input_ids"]), {n: ends[words[n]] for n in places})


def _sentence_terms(model: Model, sentence: _Encoded, sign: int) -> list[Term]:
    """A masked model masks each piece with the later pieces of its word (Kauf and Ivanova 2023)."""
    ids = sentence.ids
    if model.info.causal:
        return [Term(ids, n - 1, ids[n], sign) for n in sentence.word_ends if n > 0]
    return [
        Term(_masked(model, ids, n, end), n, ids[n], sign) for n, end in sentence.word_ends.items()
    ]


def _masked(model: Model, ids: Ids, start: int, stop: int) -> Ids:
    return (*ids[:start], *[model.tokenizer.wrapped.mask_token_id] * (stop - start), *ids[stop:])


def margins(model: Model, pairs: Sequence[list[Term]]) -> Floats:
    """In nats. Each distinct input runs once."""
    asked: dict[Ids, list[tuple[int, Term]]] = {}
    for number, terms in enumerate(pairs):
        for term in terms:
            asked.setdefault(term.ids, []).append((number, term))
    inputs = sorted(asked, key=len, reverse=True)
    model.engine.warm_up()

    @torch.no_grad()
    def run(batch: range) -> list[tuple[int, float]]:
        ids = torch.tensor(inputs[batch.start : batch.stop], device=model.device)
        logits = model.engine.logits(ids)
        wanted = [(row, *entry) for row, n in enumerate(batch) for entry in asked[inputs[n]]]
        rows, numbers, terms = zip(*wanted, strict=True)
        logs = logits[list(rows), [term.position for term in terms]].float().log_softmax(-1)
        values = logs[range(len(terms)), [term.piece for term in terms]].tolist()
        return [(n, t.sign * value) for n, t, value in zip(numbers, terms, values, strict=True)]

    found = np.zeros(len(pairs))
    budget = batch_budget(model.device, 16 * len(model.tokenizer.wrapped))
    for _, parts in run_in_batches(list(map(len, inputs)), budget, run):
        for number, value in parts:
            found[number] += value
    if not np.isfinite(found).all():
        raise TreelensError(f"{model.info.name} overflowed at this precision: use float32")
    return found
