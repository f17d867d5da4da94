"""The test between conditions, in seeded trials. `pytest -s` prints the rates."""

import numpy as np
import pytest
import scipy.special
import scipy.stats

from treelens.stats.gaps import mean_gap
from treelens.stats.seeds import condition_gap

ITEMS, TRIALS = 1000, 1000


def share_sure(seeds, seed_spread, difference=0.0, item_spread=0.3, trials=TRIALS):
    """Spreads are in logits. Each condition has items that suit it, and each seed its own level."""
    generator = np.random.default_rng(seeds)
    sure, spreads, gaps = 0, [], []
    for _ in range(trials):
        ease = generator.normal(1.2, 1.5, ITEMS) + generator.normal(0, item_spread, (2, 1, ITEMS))
        ease = (
            ease
            + generator.normal(0, seed_spread, (2, seeds, 1))
            + np.reshape([difference, 0], (2, 1, 1))
        )
        a, b = 100.0 * (generator.random(ease.shape) < scipy.special.expit(ease))
        gap = condition_gap(a.mean(1), b.mean(1), mean_gap(a.mean(0) - b.mean(0), 100))
        sure += gap.is_sure
        spreads.append(a.mean(1).var(ddof=1))
        gaps.append(gap.value)
    print(
        f"{seeds} seeds that vary by {np.mean(spreads) ** 0.5:.1f} points, {np.mean(gaps):.1f} "
        f"apart: {sure / trials:.1%}"
    )
    return sure / trials


@pytest.mark.parametrize("seed_spread", [0, 0.1, 0.5])
@pytest.mark.parametrize("seeds", [2, 3, 5])
def test_equal_conditions_are_told_apart_at_most_one_time_in_twenty(seeds, seed_spread):
    false_alarms = round(share_sure(seeds, seed_spread) * TRIALS)
    # A rate of just under 5% may come out just over it in so many trials.
    assert scipy.stats.binomtest(false_alarms, TRIALS, 0.05, alternative="greater").pvalue > 0.2


def test_three_seeds_find_a_difference_of_eight_points():
    assert share_sure(3, 0.1, difference=0.62, trials=300) >= 0.8
