"""Every head's estimated effect, and the means from which a change is made."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from treelens.conventions import Floats
from treelens.errors import Unanswerable, option
from treelens.models.identity import Head
from treelens.signals.terms import PairPlan
from treelens.store.cache import cached_once
from treelens.treebank.minimal_pairs import MinimalPair

if TYPE_CHECKING:
    from treelens.models.model import Model

PATCHES = ("swap", "mean", "zero")
Planned = Sequence[tuple[MinimalPair, PairPlan]]


@dataclass(frozen=True)
class Ranking:
    """
    estimates: (blocks, heads), the loss of margin that changing each head alone would bring
    means: (blocks, heads, head width) for each value under `swap`, and for "" under the others
    """

    replacement: str
    estimates: Floats
    means: dict[str, Floats]

    def best(self, model: "Model") -> list[Head]:
        """Every head, from the largest estimated loss down."""
        heads = map(model.info.locate, range(model.info.layers * model.info.heads))
        return sorted(heads, key=lambda head: -self.estimates[head])

    def shift(self, values: tuple[str, str]) -> Floats:
        """What a head's output gets under `swap`, and what it becomes under the others."""
        if self.replacement == "swap":
            return self.means[values[1]] - self.means[values[0]]
        return self.means[""] * (self.replacement == "mean")


def values_of(pair: MinimalPair, replacement: str = "swap") -> tuple[str, str]:
    return (pair.text("value"), pair.text("bad_value")) if replacement == "swap" else ("", "")


def grouped(planned: Planned, replacement: str) -> tuple[list[tuple[str, str]], np.ndarray]:
    """The distinct values and bad values, and each pair's place among them."""
    every = [values_of(pair, replacement) for pair, _ in planned]
    distinct = sorted(set(every))
    return distinct, np.array(list(map(distinct.index, every)))


def rank_heads(model: "Model", selection: Planned, replacement: str) -> Ranking:
    """By attribution patching: the gradient of the margin, times the change in the output."""
    from treelens.signals.head_effects import sums_by_group
    from treelens.signals.probabilities import cache_prefix

    names, groups = grouped(selection, replacement)
    sizes = np.bincount(groups)
    known = {value for value, _ in names}
    usable = [number for number, (_, bad_value) in enumerate(names) if bad_value in known]
    if not usable:
        raise Unanswerable(
            f"every good sentence has the value {' or '.join(sorted(known))}, so there is no mean "
            f"of the other to swap in. Try {option('with_', 'mean')}."
        )
    plans = [plan for _, plan in selection]
    prefix = cache_prefix(model, sums_by_group.__module__)
    outputs, gradients, products = cached_once(
        prefix and [prefix, "sums", plans, groups.tolist()],
        lambda: sums_by_group(model, plans, groups),
    )
    means = {}
    for value in known:
        members = [number for number, name in enumerate(names) if name[0] == value]
        means[value] = outputs[members].sum(0) / sizes[members].sum()
    shift = Ranking(replacement, np.zeros(0), means).shift
    gains = sum(
        gradients[n] * shift(names[n]) - (replacement != "swap") * products[n] for n in usable
    )
    return Ranking(replacement, -np.sum(gains, axis=-1) / sizes[usable].sum(), means)


def exact_margins(
    model: "Model", test: Planned, ranking: Ranking, head_sets: Sequence[Sequence[Head]]
) -> Floats:
    """(1 + sets, pairs): intact, and with each set changed. A set that stands twice runs once."""
    from treelens.signals.head_effects import Patch, patched_margins
    from treelens.signals.probabilities import cache_prefix

    names, groups = grouped(test, ranking.replacement)
    patch = Patch(np.stack(list(map(ranking.shift, names))), groups, ranking.replacement == "swap")
    plans = [plan for _, plan in test]
    keys = [tuple(sorted(heads)) for heads in head_sets]
    distinct = list(dict.fromkeys(keys))
    prefix = cache_prefix(model, patched_margins.__module__)
    shifts = hashlib.sha256(patch.shifts.tobytes()).hexdigest()
    (margins,) = cached_once(
        prefix and [prefix, plans, distinct, shifts, groups.tolist(), patch.adds],
        lambda: [patched_margins(model, plans, distinct, patch)],
    )
    return margins[[0, *(1 + distinct.index(key) for key in keys)]]
