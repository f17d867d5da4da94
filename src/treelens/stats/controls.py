"""An exact test of a set of heads against random sets from the same layers."""

import math
import random
from collections import Counter
from collections.abc import Sequence

from treelens.models.identity import Head
from treelens.stats.gaps import LEVEL

# With fewer, even a set that beats them all has p above the level.
ENOUGH_CONTROLS = math.ceil(1 / LEVEL) - 1


def draw_controls(heads: Sequence[Head], heads_in_layer: int, count: int) -> list[list[Head]]:
    """Distinct other sets with as many heads in each layer; all of them, if there are too few.

    A control may share heads with the set. Only so could the set itself have been drawn, which is
    what makes the test exact.
    """
    sizes = sorted(Counter(layer for layer, _ in heads).items())
    possible = math.prod(math.comb(heads_in_layer, size) for _, size in sizes)
    generator = random.Random(repr(sorted(heads)))
    drawn = {tuple(sorted(heads)): None}
    while len(drawn) < min(count + 1, possible):
        control = [
            (layer, head)
            for layer, size in sizes
            for head in sorted(generator.sample(range(heads_in_layer), size))
        ]
        drawn[tuple(control)] = None
    return [list(control) for control in drawn][1:]


def rank_p(margin: float, controls: Sequence[float]) -> float | None:
    """One-sided: the share of all the sets, this one included, that leave so low a margin."""
    as_low = sum(control <= margin for control in controls)
    return (1 + as_low) / (1 + len(controls)) if controls else None
