"""The one convention for trees and for score matrices.

A *tree* is its CoNLL-U HEAD column: ``tree[d]`` is the 1-based number of word ``d``'s parent, and 0
marks the root. Everywhere else words, layers and heads count from 0.

A *score matrix* has shape (words, words). ``scores[d, p]`` is the score of parent ``p`` for
dependent ``d``; ``scores[d, d]`` is the score of ``d`` as the root. Higher is better.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]


def parent_columns(tree: ArrayLike) -> Ints:
    """Each word's column in a score matrix: its parent's, or its own for the root."""
    heads = np.asarray(tree)
    return np.where(heads == 0, np.arange(len(heads)), heads - 1)


Ids = tuple[int, ...]
