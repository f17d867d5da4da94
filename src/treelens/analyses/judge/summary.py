"""From answers to accuracies, and to differences between models."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
import pandas as pd

from treelens.analyses.judge.run import Answers
from treelens.conventions import Floats
from treelens.stats.accuracy import accuracy_interval
from treelens.stats.gaps import Gap, mean_gap

NO_VALUE = "(none)"
_OTHER = "correct in the other model"


@dataclass(frozen=True)
class Group:
    """Percentages, which are NaN if no pair of it could be scored."""

    name: str
    accuracy: float
    low: float
    high: float
    pairs: int
    left_out: int


@dataclass(frozen=True)
class ModelScore(Group):
    """
    accuracy, margin: the means of the paradigms' own; the margin is in nats
    groups: by phenomenon, or by the column that was asked for
    reasons: why pairs were left out, each with its count
    """

    margin: float
    words: int
    scoring: str
    pll: str | None
    start: str | None
    unknown_percent: float
    reasons: dict[str, int]
    caveats: list[str]
    groups: list[Group] = field(repr=False)
    paradigms: list[Group] = field(repr=False)


@dataclass(frozen=True)
class ModelDifference:
    """`a` less `b` in accuracy, on the pairs that both scored. `group` is None for all of them."""

    a: str
    b: str
    group: str | None
    difference: float
    low: float
    high: float
    p: float
    pairs: int
    better: str


def paradigm_weights(scored: pd.DataFrame) -> Floats:
    """Under these, a mean over pairs is the mean of the paradigms' means."""
    sizes = scored.groupby("paradigm")["paradigm"].transform("size").to_numpy(float)
    return 1 / sizes / max(scored["paradigm"].nunique(), 1)


def clusters_of(scored: pd.DataFrame) -> list[object]:
    """Pairs that are made from one sentence are not independent."""
    names = zip(scored["sentence_good"], scored["paradigm"], scored["item"], strict=True)
    return [text if isinstance(text, str) else (paradigm, item) for text, paradigm, item in names]


def group_score(name: str, rows: pd.DataFrame, by_paradigm: bool = True) -> Group:
    scored = rows[rows["left_out"] == ""]
    weights = paradigm_weights(scored) if by_paradigm else None
    found = accuracy_interval(scored["correct"].to_numpy(float), weights, clusters_of(scored))
    return Group(name, found.value, found.low, found.high, len(scored), len(rows) - len(scored))


def groups_of(rows: pd.DataFrame, column: str) -> Iterator[tuple[str, pd.DataFrame]]:
    """Numbers in their order, and other values in the file's."""
    names = rows[column].astype(object).map(_name_of)
    groups = dict(list(rows.groupby(names, sort=False)))
    numbers = pd.to_numeric(pd.Series(list(groups)).replace(NO_VALUE, "inf"), errors="coerce")
    order = numbers.argsort() if numbers.notna().all() else range(len(groups))
    listed = list(groups.items())
    return (listed[place] for place in order)


def _name_of(value: object) -> str:
    if pd.isna(value) or value == "":
        return NO_VALUE
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def score_model(answers: Answers, by: str | None = None) -> ModelScore:
    """The groups of a column pool their pairs; a phenomenon is the mean of its paradigms."""
    rows = answers.frame
    scored = rows[(rows["left_out"] == "") & rows["margin"].notna()]
    reasons = rows.loc[rows["left_out"] != "", "left_out"].value_counts()
    return ModelScore(
        **vars(group_score(answers.name, rows)),
        margin=float(paradigm_weights(scored) @ scored["margin"]) if len(scored) else np.nan,
        words=answers.words,
        scoring=answers.scoring,
        pll=answers.pll,
        start=answers.start,
        unknown_percent=answers.unknown_percent,
        reasons={str(reason): int(count) for reason, count in reasons.items()},
        caveats=answers.caveats,
        groups=[group_score(*group, by is None) for group in groups_of(rows, by or "phenomenon")],
        paradigms=[group_score(*group) for group in groups_of(rows, "paradigm")],
    )


def model_differences(
    frames: Mapping[str, pd.DataFrame], by: str | None = None
) -> list[ModelDifference]:
    """The overall tests are corrected together, and so are those of the groups."""
    overall, grouped = [], []
    for a, b in combinations(frames, 2):
        both = scored_by_both(frames[a], frames[b])
        if both.empty:
            continue
        overall.append((a, b, None, len(both), accuracy_gap(both, True)))
        groups = list(groups_of(both, by or "phenomenon"))
        for name, rows in groups if len(groups) > 1 else ():
            grouped.append((a, b, name, len(rows), accuracy_gap(rows, by is None)))
    found = []
    for family in (overall, grouped):
        for a, b, group, pairs, alone in family:
            gap = alone.among(len(family))
            test = (gap.value, *gap.percent_bounds, gap.p)
            found.append(ModelDifference(a, b, group, *test, pairs, gap.better(a, b)))
    return found


def scored_by_both(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    other = second[["paradigm", "item", "correct"]].rename(columns={"correct": _OTHER})
    return first.merge(other, on=["paradigm", "item"]).dropna(subset=["correct", _OTHER])


def accuracy_gap(rows: pd.DataFrame, by_paradigm: bool) -> Gap:
    """`rows` are from `scored_by_both`."""
    gaps = 100 * (rows["correct"] - rows[_OTHER]).to_numpy(float)
    return mean_gap(gaps, 100, paradigm_weights(rows) if by_paradigm else None, clusters_of(rows))
