"""The best projective tree with exactly one root (Eisner 1996).

The chart covers the words alone, and the root is chosen last. `full[h, e]` is all that head `h`
governs as far as word `e`, on either side; `open_[h, d]` is the arc from `h` to `d` and what lies
between them.
"""

import numpy as np

from treelens.conventions import Floats, Ints
from treelens.parsing.decoding.compiled import compiled


def projective_tree(scores: Floats, root: int | None = None) -> Ints:
    """The best tree without crossing arcs. `root` fixes the root word.

    >>> projective_tree(np.array([[0.0, 3.0], [1.0, 0.0]])).tolist()
    [2, 0]
    """
    return _eisner(np.ascontiguousarray(scores, np.float64), -1 if root is None else root)


def projective_trees(flat_scores: Floats, lengths: Ints) -> Ints:
    """The best trees of many sentences, end to end, from their flattened matrices end to end."""
    return _eisner_each(np.asarray(flat_scores, np.float64), np.asarray(lengths, np.int64))


@compiled
def _eisner(scores: Floats, root: int) -> Ints:
    n = len(scores)
    full, open_ = np.zeros((n, n)), np.zeros((n, n))
    full_split, open_split = np.zeros((n, n), np.int64), np.zeros((n, n), np.int64)
    for width in range(1, n):
        for i in range(n - width):
            j = i + width
            best, split = -np.inf, i
            for k in range(i, j):
                if full[i, k] + full[j, k + 1] > best:
                    best, split = full[i, k] + full[j, k + 1], k
            open_[i, j], open_[j, i] = best + scores[j, i], best + scores[i, j]
            open_split[i, j] = open_split[j, i] = split
            for head, end, first in ((i, j, i + 1), (j, i, i)):
                best, split = -np.inf, first
                for k in range(first, first + width):
                    if open_[head, k] + full[k, end] > best:
                        best, split = open_[head, k] + full[k, end], k
                full[head, end], full_split[head, end] = best, split
    if root < 0:
        root, best = 0, -np.inf
        for word in range(n):
            if full[word, 0] + full[word, n - 1] + scores[word, word] > best:
                root, best = word, full[word, 0] + full[word, n - 1] + scores[word, word]
    tree = np.zeros(n, np.int64)
    pending = [(root, 0), (root, n - 1)]
    while pending:
        head, end = pending.pop()
        if head != end:
            child = full_split[head, end]
            tree[child] = head + 1
            split = open_split[head, child]
            pending.append((child, end))
            pending.append((min(head, child), split))
            pending.append((max(head, child), split + 1))
    return tree


@compiled
def _eisner_each(flat_scores: Floats, lengths: Ints) -> Ints:
    trees = np.empty(lengths.sum(), np.int64)
    cell = word = 0
    for n in lengths:
        trees[word : word + n] = _eisner(flat_scores[cell : cell + n * n].copy().reshape(n, n), -1)
        cell += n * n
        word += n
    return trees
