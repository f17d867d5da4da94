"""The log-probabilities that a model gives pieces of text."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from treelens.code_hash import code_hash
from treelens.conventions import Floats
from treelens.errors import TreelensError
from treelens.grammar.terms import Term
from treelens.models.model import Model
from treelens.signals.queries import Batch, Query, run_queries


def log_probabilities(
    model: Model, groups: Sequence[Sequence[Term]]
) -> Iterator[tuple[int, Floats]]:
    """Each group's number and its terms' values, in nats, as soon as it has them all."""
    terms = [term for group in groups for term in group]
    sizes = np.array([len(group) for group in groups], int)
    owners, ends, missing = np.repeat(range(len(groups)), sizes), sizes.cumsum(), sizes.copy()
    values = np.zeros(len(terms))
    yield from ((int(number), values[:0]) for number in np.flatnonzero(sizes == 0))

    @torch.no_grad()
    def run(batch: Batch) -> Floats:
        return finite(model, read_terms(model, batch, terms))

    queries = [Query(term.ids, term.position) for term in terms]
    for batch, found in run_queries(model, queries, run, concurrent=model.engine.concurrent):
        values[batch.queries] = found
        np.subtract.at(missing, owners[batch.queries], 1)
        for number in np.unique(owners[batch.queries]).tolist():
            if not missing[number]:
                yield number, values[ends[number] - sizes[number] : ends[number]]


def read_terms(model: Model, batch: Batch, terms: Sequence[Term]) -> Tensor:
    """One pass. It gives a value for each of the batch's queries, whose term has its number."""
    logits = model.engine.logits_at(batch.inputs, batch.rows, batch.columns)
    pieces = [terms[number].piece for number in batch.queries]
    return logits.float().log_softmax(-1)[batch.places, pieces]


def finite(model: Model, values: Tensor) -> Floats:
    if not values.isfinite().all():
        raise TreelensError(f"{model.info.name} overflowed at this precision: use float32")
    return values.detach().cpu().double().numpy()


def cache_prefix(model: Model, module: str = __name__) -> list[str] | None:
    """What all of a module's results for this model depend on; None if they are not cached."""
    return [model.cache_key, code_hash(module)] if model.cache_key else None
