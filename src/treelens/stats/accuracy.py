"""The share of right answers, with an interval."""

from collections.abc import Sequence

import numpy as np

from treelens.conventions import Floats
from treelens.stats.bootstrap import wilson_interval
from treelens.stats.estimate import Estimate
from treelens.stats.gaps import cluster_numbers


def accuracy_interval(
    right: Floats, weights: Floats | None = None, clusters: Sequence[object] = ()
) -> Estimate:
    """The percentage, and Wilson's 95% interval on the number of items that they are worth.

    Unequal weights are worth less than equal ones, and so are items of one cluster that agree.
    """
    if not len(right):
        return Estimate(np.nan)
    weights = np.full(len(right), 1 / len(right)) if weights is None else weights
    share = float(np.clip(weights @ right, 0, 1))
    numbers = cluster_numbers(clusters) if len(clusters) else np.arange(len(right))
    variance = (np.bincount(numbers, weights * (right - share)) ** 2).sum()
    if variance > 1e-15:
        worth = min(1 / (weights**2).sum(), share * (1 - share) / variance)
    else:
        worth = 1 / (np.bincount(numbers, weights) ** 2).sum()
    low, high = wilson_interval(np.array(share * worth), worth)
    percent = round(100 * share, 10)
    return Estimate(percent, min(float(low), percent), max(float(high), percent))
