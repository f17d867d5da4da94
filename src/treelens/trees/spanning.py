"""Maximum spanning trees with exactly one root."""

import numpy as np
from ufal.chu_liu_edmonds import chu_liu_edmonds

from treelens.conventions import Floats, Ints


def spanning_tree(scores: Floats, root: int | None = None) -> Ints:
    """The best tree, crossing arcs allowed (Edmonds 1967). `root` fixes the root word.

    >>> spanning_tree(np.array([[0.0, 3.0], [1.0, 0.0]])).tolist()
    [2, 0]
    """
    n = len(scores)
    graph = np.full((n + 1, n + 1), np.nan)
    graph[1:, 1:] = scores
    graph.flat[n + 2 :: n + 2] = np.nan
    if root is None:
        # A second root then costs more than any choice of arcs could gain.
        graph[1:, 0] = scores.diagonal() - np.float64(n * np.ptp(scores) + 1)
    else:
        graph[root + 1] = np.nan
        graph[root + 1, 0] = 0
    return np.array(chu_liu_edmonds(graph)[0][1:])
