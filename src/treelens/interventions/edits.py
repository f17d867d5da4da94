"""An edit as data: where in the model, at which pieces, and what takes the value's place."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treelens.conventions import Floats
from treelens.models.identity import Head

EVERYWHERE, AT_TARGET = "everywhere", "target"


class Spot(NamedTuple):
    """What an edit reads or changes, in whichever layer.

    site: `head` for a head's output, `mlp` for an MLP's, or `state` for what enters a block
    place: `target` for the predicting positions, another role's name, or `everywhere`
    source: for a head, a role; then only what the head takes from that role's pieces is meant
    """

    site: str
    place: str = AT_TARGET
    source: str | None = None


class Edit(NamedTuple):
    """`head` is 0 at a site that has no heads. The `replacement` is one of these:

    zero, mean: the value becomes zero, or its mean
    swap: it is shifted by its mean under the pair's bad value, less its mean under the good one
    random: it is shifted as far as by `swap` or `patch`, in a random direction
    patch: it becomes what it is in the pair's bad sentence
    """

    spot: Spot
    replacement: str
    layer: int
    head: int = 0


def head_edits(heads: Iterable[Head], spot: Spot, replacement: str) -> list[Edit]:
    return [Edit(spot, replacement, layer, head) for layer, head in sorted(heads)]


@dataclass(frozen=True)
class Means:
    """What each spot holds on average, in the pairs of each value.

    by_spot: each is (values, blocks, heads or 1, width); NaN for a value that lacks the place
    """

    values: list[str]
    by_spot: dict[Spot, Floats]

    def shifts(
        self, spot: Spot, replacement: str, values: Sequence[tuple[str, str]], seed: int = 0
    ) -> Floats:
        """For each good and bad value, what is added, or under `mean` what is put in."""
        means = self.by_spot[spot]
        good, bad = (
            [self.values.index(value) for value in side] for side in zip(*values, strict=True)
        )
        if replacement == "mean":
            return np.nan_to_num(means[good])
        swaps = np.nan_to_num(means[bad] - means[good])
        if replacement == "swap":
            return swaps
        points = np.random.default_rng(seed).normal(size=means.shape)
        directions = points[bad] - points[good]
        lengths = [np.linalg.norm(each, axis=-1, keepdims=True) for each in (swaps, directions)]
        return directions * lengths[0] / lengths[1].clip(min=1e-12)
