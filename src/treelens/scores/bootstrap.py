"""Bootstrap over sentences.

Treebanks of one size get the same resamples, so scores on the same sentences are paired, and
replicates can be averaged over seeds or parallel treebanks.
"""

from functools import lru_cache

import numpy as np

from treelens.conventions import Floats
from treelens.scores.attachment import Counts

RESAMPLES = 1000
_SEED = 0


@lru_cache(maxsize=2)
def _multiplicities(sentences: int) -> Floats:
    generator = np.random.default_rng(_SEED)
    draws = (generator.integers(sentences, size=sentences) for _ in range(RESAMPLES))
    return np.array([np.bincount(draw, minlength=sentences) for draw in draws], np.float32)


def replicates(counts: Counts) -> Floats:
    """The percentage in each resample; NaN where a resample holds nothing to score."""
    weights = _multiplicities(len(counts.hits))
    hits, totals = (weights @ part.astype(np.float32) for part in (counts.hits, counts.totals))
    return 100 * hits.astype(np.float64) / np.where(totals > 0, totals, np.nan)


def interval(values: Floats) -> tuple[float, float]:
    """The central 95% of the replicates."""
    low, high = np.nanpercentile(values, [2.5, 97.5])
    return float(low), float(high)


def paired_p_value(first: Floats, second: Floats) -> float:
    """Two-sided: twice the share of resamples on the rarer side of no difference."""
    difference = (first - second)[~np.isnan(first - second)]
    rarer = min((difference <= 0).sum(), (difference >= 0).sum())
    return float(min(1.0, 2 * (rarer + 1) / (len(difference) + 1)))
