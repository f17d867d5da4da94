"""Conditions that were each trained with several seeds, and scored on the same items.

Seeds and items are both random. The test is Clark's (1973) min F': the variance over seeds and
that over items are added. Its degrees of freedom are those of the seeds alone, since two or three
seeds often look more alike than they are, and Satterthwaite's would then be far too many.
"""

from collections.abc import Sequence

import numpy as np
import scipy.stats

from treelens.stats.estimate import Estimate
from treelens.stats.gaps import Gap, corrected_reach, p_text


def condition_gap(first: Sequence[float], second: Sequence[float], over_items: Gap) -> Gap:
    """From each seed's score, and the gap between the two conditions' means over the items.

    With one seed on each side, that gap is all that is known. A single seed against several is
    taken to vary as they do.
    """
    several = [np.asarray(scores) for scores in (first, second) if len(scores) > 1]
    if not several:
        return over_items
    freedom = sum(len(scores) - 1 for scores in several)
    pooled = sum(scores.var() * len(scores) for scores in several) / freedom
    variances = [np.var(each, ddof=1) if len(each) > 1 else pooled for each in (first, second)]
    variance = variances[0] / len(first) + variances[1] / len(second)
    error = float(np.sqrt(variance + over_items.error**2))
    return Gap(over_items.value, error, min(freedom, over_items.freedom))


def condition_mean(scores: Sequence[float], over_items: Estimate) -> Estimate:
    """A percentage over seeds, whose interval takes in their spread and that of the items."""
    if len(scores) < 2:
        return over_items
    over_seeds = corrected_reach(scipy.stats.sem(scores), len(scores) - 1, 1)
    value, low, high = over_items
    below, above = np.hypot(over_seeds, [value - low, high - value])
    return Estimate(value, float(max(value - below, 0)), float(min(value + above, 100)))


def describe_gap(first: str, second: str, gap: Gap, seeds: tuple[int, int]) -> str:
    """A verdict that claims no more than the seeds allow."""
    ahead, behind = (first, second) if gap.value > 0 else (second, first)
    size = f"{abs(gap.value):.1f} points, p = {p_text(gap.p)}"
    if gap.is_sure:
        verdict = f"{ahead} scores higher than {behind} ({size})."
    else:
        verdict = f"There is no sure difference between {first} and {second} ({size})."
    if max(seeds) == 1:
        return f"{verdict} This is about these two models, not their recipes: each has one seed."
    return (
        f"{verdict} The test counts both the seeds ({seeds[0]} and {seeds[1]}) and the "
        f"items as random."
    )
