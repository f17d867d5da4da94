"""A score with its uncertainty, and means and differences of such scores."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from treelens.conventions import Floats
from treelens.scores.rows import Row
from treelens.stats.bootstrap import interval, paired_p_value, seed_noise


@dataclass(frozen=True)
class Estimate:
    """The mean of some rows' values: one row, a size's seeds, or several languages."""

    value: float
    rows: Sequence[Row]
    replicates: Floats | None

    @property
    def bounds(self) -> tuple[float, float] | None:
        return None if self.replicates is None else interval(self.replicates)

    def __getitem__(self, key: str) -> Any:
        return dict(self.rows[0])[key]

    def total(self, key: str) -> int:
        return sum(self._values(key))

    def _values(self, key: str) -> list[Any]:
        return [row.get(key) for row in self.rows if row.get(key) is not None]

    def average(self, key: str) -> int | None:
        values = self._values(key)
        return round(float(np.mean(values))) if values else None


def value_of(estimate: Estimate | None) -> float | None:
    return None if estimate is None else estimate.value


def mean_of(parts: Iterable[Estimate | None]) -> Estimate | None:
    """None if any part is missing, so that a mean never quietly covers less than it says."""
    given = list(parts)
    present = [part for part in given if part is not None]
    if not present or len(present) < len(given):
        return None
    samples = [part.replicates for part in present if part.replicates is not None]
    return Estimate(
        float(np.mean([part.value for part in present])),
        [row for part in present for row in part.rows],
        np.mean(samples, axis=0) if len(samples) == len(present) else None,
    )


def mean_over_seeds(parts: Sequence[Estimate]) -> Estimate | None:
    """Seeds are a sample too, so the interval takes in their spread."""
    mean = mean_of(parts)
    if mean is None or mean.replicates is None:
        return mean
    noise = seed_noise([part.value for part in parts])
    return replace(mean, replicates=(mean.replicates + noise).clip(0, 100))


def difference(ours: Estimate, other: Estimate) -> Estimate:
    """Paired: both must be scored on the same sentences."""
    samples = np.asarray(ours.replicates) - np.asarray(other.replicates)
    return Estimate(ours.value - other.value, ours.rows, samples)


def is_tie(gap: Estimate) -> bool:
    low, high = gap.bounds or (0, 0)
    return not (low > 0 or high < 0)


def compare(ours: Estimate, baseline: Estimate) -> list[float | Estimate | str]:
    """Both values, their difference with its interval, and the paired test's p-value."""
    p_value = paired_p_value(np.asarray(ours.replicates), np.asarray(baseline.replicates))
    return [ours.value, baseline.value, difference(ours, baseline), f"{p_value:.3f}"]
