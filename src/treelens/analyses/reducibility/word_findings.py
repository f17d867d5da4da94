"""What single words' reducibility says of the tree: section 3 of Rosa and Mareček (2019)."""

from collections.abc import Sequence

import numpy as np

from treelens.analyses.reducibility.algorithms import is_punctuation
from treelens.stats.counts import Counts
from treelens.treebank.sentence import Sentence

LEAF_THRESHOLD = 1.2


def is_leaf(sentence: Sentence) -> list[bool]:
    parents = set(sentence.heads)
    return [word not in parents for word in range(1, len(sentence) + 1)]


def count_findings(
    sentences: Sequence[Sentence], scores: Sequence[Sequence[float]]
) -> dict[str, Counts]:
    """Each finding and its baseline. A sentence's only word counts as its root and as a leaf."""
    rows = [_findings(*scored) for scored in zip(sentences, scores, strict=True)]
    return {name: Counts(*np.array([row[name] for row in rows]).T) for name in rows[0]}


def _findings(sentence: Sentence, given: Sequence[float]) -> dict[str, tuple[float, int]]:
    heads, n = np.array(sentence.heads), len(sentence)
    scores = np.array(given) if n > 1 else np.ones(1)
    leaves = np.array(is_leaf(sentence))
    without_punct = np.where(is_punctuation(sentence), -np.inf, scores)
    words = np.flatnonzero(heads)
    parents = heads[words] - 1
    return {
        "leaves": (((scores < LEAF_THRESHOLD * scores.mean()) == leaves).sum(), n),
        "leaves_baseline": (leaves.sum(), n),
        "root": (heads[scores.argmax()] == 0, 1),
        "root_without_punct": (heads[without_punct.argmax()] == 0, 1),
        "root_baseline": (1 / n, 1),
        "direction": ((scores[parents] > scores[words]).sum(), n - 1),
        "direction_baseline": ((parents > words).sum(), n - 1),
    }
