"""Which sentences a selection uses."""

import logging
import random
from collections.abc import Sequence

from treelens.errors import TreelensError
from treelens.treebank.sentence import Sentence, normal_words

log = logging.getLogger(__name__)


def choose_sentences(sentences: Sequence[Sentence], size: int, seed: int | None) -> list[int]:
    """The first `size` sentences, or all if there are fewer.

    With a seed, a random sample of those that have an arc: one-word sentences teach nothing.
    """
    available = len(sentences)
    if size < 1:
        raise TreelensError(f"a selection needs at least one sentence, not {size}")
    if size > available:
        log.warning("asked for %d sentences, but there are %d: using them all", size, available)
    with_arcs = [number for number, sentence in enumerate(sentences) if len(sentence) > 1]
    if seed is None or size > len(with_arcs):
        return list(range(min(size, available)))
    return sorted(random.Random(seed).sample(with_arcs, size))


def warn_of_overlap(selection: Sequence[Sentence], evaluation: Sequence[Sentence]) -> int:
    """Count the evaluation sentences that also stand in the selection data, and warn of them."""
    seen = set(map(normal_words, selection))
    shared = sum(normal_words(sentence) in seen for sentence in evaluation)
    if shared:
        log.warning(
            "%d of %d evaluation sentences are also in the selection data: scores may be too high",
            shared,
            len(evaluation),
        )
    return shared
