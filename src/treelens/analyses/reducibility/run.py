"""From a model and sentences to the scores of their spans."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from treelens.code_hash import code_hash
from treelens.models.pieces import report_coverage
from treelens.signals.deletions import Span, Task, resolve_layers
from treelens.store.cache import Arrays, cached

if TYPE_CHECKING:
    from treelens.models.model import Model


def score_tasks(
    model: "Model", tasks: Sequence[Task], layers: Sequence[int]
) -> list[dict[Span, float]]:
    """Each task's scores. The model scores only the tasks that are not cached."""
    from treelens.signals import deletion_shifts  # it imports torch

    layers = resolve_layers(layers, model.info.depth, model.info.name)
    report_coverage(model.tokenizer.measure(task.words for task in tasks))

    def compute(missing: list[int]) -> Iterator[tuple[int, Arrays]]:
        scores = deletion_shifts.score_deletions(model, [tasks[n] for n in missing], layers)
        return enumerate(
            [np.array(list(by_span)), np.array(list(by_span.values()))] for by_span in scores
        )

    def content_of(number: int) -> object:
        words = tasks[number].words
        # A word that a deletion makes the first may split anew.
        as_first = [model.tokenizer.encode([word]) for word in words]
        return [tasks[number], model.tokenizer.encode(words), as_first]

    prefix = model.cache_key and [model.cache_key, layers, code_hash(deletion_shifts.__name__)]
    results = dict(cached(prefix, len(tasks), content_of, compute))
    return [
        dict(zip(map(tuple, spans.tolist()), scores.tolist(), strict=True))
        for spans, scores in map(results.__getitem__, range(len(tasks)))
    ]
