"""A measured value with its interval."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class Estimate:
    """A value, usually a percentage. The ends of its 95% interval are NaN if it has none."""

    value: float
    low: float = math.nan
    high: float = math.nan
    digits: ClassVar[int] = 1

    @property
    def bounds(self) -> tuple[float, float] | None:
        return None if math.isnan(self.low) else (self.low, self.high)

    def __iter__(self) -> Iterator[float]:
        return iter((self.value, self.low, self.high))


class Nats(Estimate):
    """An estimate in nats, which is shown with one more decimal than a percentage."""

    digits = 2
