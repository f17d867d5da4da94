"""Differences in accuracy: between two models, and between two conditions of several seeds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from treelens.analyses.judge.summary import clusters_of, headline_rows, sets_of, weights_of
from treelens.grammar.groups import groups_of
from treelens.stats.accuracy import accuracy_interval
from treelens.stats.gaps import Gap, mean_gap
from treelens.stats.seeds import condition_gap, condition_mean, describe_gap

_KEY = ["paradigm", "item"]


@dataclass(frozen=True)
class Difference:
    """`a` less `b`, on the pairs that all their models scored. `group` is None for a whole set."""

    a: str
    b: str
    set: str
    group: str | None
    difference: float
    low: float
    high: float
    p: float
    pairs: int
    better: str
    verdict: str


@dataclass(frozen=True)
class Condition:
    """The mean over its `models`, on the pairs that all of them scored.

    `seeds` has each one's own.
    """

    name: str
    set: str
    accuracy: float
    low: float
    high: float
    models: list[str]
    seeds: list[float]
    pairs: int


def _in_common(frames: Sequence[pd.DataFrame]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows that every frame scored, and beside them each frame's answer in a column."""
    right = pd.concat([frame.set_index(_KEY)["correct"] for frame in frames], axis=1).astype(float)
    rows = frames[0].set_index(_KEY, drop=False).rename_axis([None, None])
    right = right.reindex(rows.index).dropna()
    return rows.loc[right.index], right


def _gap(rows: pd.DataFrame, right: pd.DataFrame, first_seeds: int) -> Gap:
    weights = weights_of(rows)
    first, second = np.split(100 * right.loc[rows.index].to_numpy(), [first_seeds], axis=1)
    over_items = mean_gap(first.mean(1) - second.mean(1), 100, weights, clusters_of(rows))
    return condition_gap(list(weights @ first), list(weights @ second), over_items)


def accuracy_gap(first: pd.DataFrame, second: pd.DataFrame) -> tuple[Gap, int] | None:
    """Between two models' headlines, with the count of pairs that both scored."""
    rows, right = _in_common([headline_rows(first)[1], second]) if len(first) else (first, first)
    return (_gap(rows, right, 1), len(rows)) if len(rows) else None


def differences(
    sides: Mapping[str, Sequence[pd.DataFrame]], by: Sequence[str] = ()
) -> list[Difference]:
    """Each side has a frame for each seed. Sets are corrected together, and so are groups."""
    of_sets: list[tuple[str, str, str, str | None, int, Gap]] = []
    of_groups = of_sets.copy()
    for a, b in combinations(sides, 2):
        rows, right = _in_common([*sides[a], *sides[b]])
        for name, own in sets_of(rows).items():
            of_sets.append((a, b, name, None, len(own), _gap(own, right, len(sides[a]))))
            groups = list(groups_of(rows[rows["pair_set"] == name], by or ["phenomenon"]))
            for group, part in groups if len(groups) > 1 else ():
                of_groups.append((a, b, name, group, len(part), _gap(part, right, len(sides[a]))))
    tested = []
    for family in (of_sets, of_groups):
        for a, b, name, of_group, pairs, alone in family:
            gap = alone.among(len(family))
            verdict = describe_gap(a, b, gap, (len(sides[a]), len(sides[b])))
            test = (gap.value, *gap.percent_bounds, gap.p)
            tested.append(Difference(a, b, name, of_group, *test, pairs, gap.better(a, b), verdict))
    return tested


def condition_scores(name: str, frames: Sequence[pd.DataFrame]) -> Iterator[Condition]:
    rows, right = _in_common(frames)
    models = [str(frame["model"].iloc[0]) for frame in frames]
    for of_set, own in sets_of(rows).items():
        weights, answers = weights_of(own), right.loc[own.index].to_numpy()
        seeds = (100 * weights @ answers).tolist()
        mean = condition_mean(seeds, accuracy_interval(answers.mean(1), weights, clusters_of(own)))
        yield Condition(name, of_set, mean.value, mean.low, mean.high, models, seeds, len(own))
