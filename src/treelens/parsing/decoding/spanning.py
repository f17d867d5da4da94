"""Maximum spanning trees with exactly one root."""

import numpy as np

from treelens.conventions import Floats, Ints
from treelens.parsing.decoding.compiled import compiled


def spanning_tree(scores: Floats, root: int | None = None) -> Ints:
    """The best tree, crossing arcs allowed (Edmonds 1967). `root` fixes the root word.

    >>> spanning_tree(np.array([[0.0, 3.0], [1.0, 0.0]])).tolist()
    [2, 0]
    """
    n = len(scores)
    graph = np.full((n + 1, n + 1), -np.inf)
    graph[1:, 1:] = scores
    np.fill_diagonal(graph, -np.inf)
    if root is None:
        # A second root then costs more than any choice of arcs could gain.
        graph[1:, 0] = scores.diagonal() - np.float64(n * np.ptp(scores) + 1)
    else:
        graph[root + 1] = -np.inf
        graph[root + 1, 0] = 0
    return _arborescence(graph)[1:]


@compiled
def _arborescence(graph: Floats) -> Ints:
    """`graph[d, p]` scores an arc, and node 0 is the root. Each cycle becomes one of its nodes.

    Of equal arcs, that from the first node wins, and a contracted cycle comes after all the others.
    Stored parsers' trees depend on this order.
    """
    n = len(graph)
    arc = np.arange(n * n).reshape(n, n)  # the original arc that each cell stands for
    rank = arc % n
    group, alive = np.arange(n), np.ones(n, np.bool_)
    contractions = []
    while True:
        parent = np.zeros(n, np.int64)
        for node in np.flatnonzero(alive)[1:]:
            parent[node] = _best(graph[node], rank[node], np.arange(n))
        cycle = _find_cycle(parent)
        if len(cycle) == 0:
            break
        cycle_arcs = np.diag(arc[cycle][:, parent[cycle]])
        contractions.append((cycle, cycle_arcs, group.copy()))
        kept, total = cycle[0], 0.0
        for member in cycle:
            total += graph[member, parent[member]]
            graph[member] -= graph[member, parent[member]]
            group[group == member], alive[member] = kept, False
        for other in np.flatnonzero(alive):
            source = _best(graph[other], rank[other], cycle)
            target = cycle[graph[cycle, other].argmax()]
            graph[other, kept], arc[other, kept] = graph[other, source], arc[other, source]
            graph[kept, other], arc[kept, other] = graph[target, other] + total, arc[target, other]
        rank[:, kept] = n + len(contractions)
        rank[kept] = np.arange(n)
        for member in cycle[1:]:
            graph[:, member] = -np.inf
        graph[kept, kept], alive[kept] = -np.inf, True
    entering = np.diag(arc[:, parent])
    for cycle, cycle_arcs, group in contractions[::-1]:
        from_outside = entering[cycle[0]]
        entering[cycle] = cycle_arcs
        entering[group[from_outside // n]] = from_outside
    return entering % n


@compiled
def _best(scores: Floats, ranks: Ints, nodes: Ints) -> int:
    best = nodes[0]
    for node in nodes:
        if (scores[node], -ranks[node]) > (scores[best], -ranks[best]):
            best = node
    return best


@compiled
def _find_cycle(parent: Ints) -> Ints:
    reached_from = np.zeros(len(parent), np.int64)
    for start in range(1, len(parent)):
        node = start
        while node and not reached_from[node]:
            reached_from[node], node = start, parent[node]
        if reached_from[node] == start:
            cycle = [node]
            while parent[cycle[-1]] != node:
                cycle.append(parent[cycle[-1]])
            return np.array(cycle)
    return np.zeros(0, np.int64)
