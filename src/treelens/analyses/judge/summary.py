"""From one model's answers to its accuracies."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from treelens.analyses.judge.answers import Answers, prediction_column
from treelens.conventions import Floats
from treelens.grammar.boundaries import count_words
from treelens.grammar.groups import groups_of
from treelens.grammar.minimal_pairs import KEYS
from treelens.grammar.sampling import NEAR
from treelens.grammar.suites import SUITES
from treelens.grammar.syntaxgym import NOT_IN_THE_MEAN
from treelens.stats.accuracy import accuracy_interval
from treelens.stats.estimate import Estimate, Nats
from treelens.stats.gaps import mean_nats

HARD_GROUPS = {
    "attractor": "with an attractor",
    "far": f"more than {NEAR} words apart",
    "baseline_wrong": "that the baseline gets wrong",
    "hard": "hard in any of these ways",
}


@dataclass(frozen=True)
class Group:
    """Accuracies are percentages and margins are in nats, all NaN if no pair could be scored.

    baseline: what the commoner form, or the commoner word pairs, would get; None without counts
    predictions: for a SyntaxGym suite, each `formula` with its `accuracy`
    """

    name: str
    accuracy: float
    low: float
    high: float
    margin: float
    margin_low: float
    margin_high: float
    pairs: int
    words: int
    left_out: int
    baseline: float | None
    predictions: list[dict[str, Any]]

    @property
    def estimate(self) -> Estimate | None:
        return Estimate(self.accuracy, self.low, self.high) if self.pairs else None

    @property
    def nats(self) -> Nats:
        return Nats(self.margin, self.margin_low, self.margin_high)


@dataclass(frozen=True)
class ModelScore(Group):
    """
    set: what the headline covers; beside other sets, a published suite is never pooled with them
    sets: a headline for each suite, folder or file
    groups: by phenomenon, or by the columns that were asked for
    hard: the `HARD_GROUPS` of pairs that `pairs` made
    reasons: why pairs were left out, each with its count
    """

    set: str
    condition: str | None
    scoring: str
    per: str | None
    pll: str | None
    start: str | None
    unknown_percent: float
    knows_script: bool
    reasons: dict[str, int]
    caveats: list[str]
    sets: list[Group] = field(repr=False)
    groups: list[Group] = field(repr=False)
    paradigms: list[Group] = field(repr=False)
    hard: list[Group] = field(repr=False)


def scored_rows(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["correct"].notna()]


def weights_of(scored: pd.DataFrame) -> Floats:
    """Every pair counts alike, but a published suite's paradigms do, as in its own mean."""
    weights = scored["sample_weight"].to_numpy(float).copy()
    is_published = scored["pair_set"].isin(SUITES).to_numpy()
    sizes = scored[is_published].groupby("paradigm")["paradigm"].transform("size").to_numpy(float)
    if len(sizes):
        weights[is_published] = len(sizes) / sizes / (1 / sizes).sum()
    return weights / max(weights.sum(), 1e-12)


def clusters_of(scored: pd.DataFrame) -> list[object]:
    """Pairs of one item of a design, or from one sentence, are not independent."""
    shared = scored["design_item" if "design_item" in scored else "sentence_good"]
    names = zip(shared, scored["paradigm"], scored["item"], strict=True)
    return [text if isinstance(text, str) else (paradigm, item) for text, paradigm, item in names]


def sets_of(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The rows of each set's headline."""
    sets = {}
    for name, own in rows.groupby("pair_set", sort=False):
        counted = own[~own["paradigm"].isin(NOT_IN_THE_MEAN)] if name in SUITES else own
        sets[str(name)] = counted if len(counted) else own
    return sets


def headline_rows(rows: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    sets = sets_of(rows)
    if len(sets) > 1 and sets.keys().isdisjoint(SUITES):
        return "all", rows
    return next(iter(sets.items()))


def _numbers(rows: pd.DataFrame, column: str) -> pd.Series:
    return pd.to_numeric(rows.reindex(columns=[column])[column], errors="coerce")


def _words_in(rows: pd.DataFrame) -> int:
    """A SyntaxGym item has no good and bad sentence, so its row holds its count."""
    sentences = rows[list(KEYS)].dropna().to_numpy().ravel()
    return sum(map(count_words, sentences)) + int(_numbers(rows, "item_words").sum())


def baseline_answers(rows: pd.DataFrame) -> pd.Series:
    """1 where the good side is the commoner in the treebanks, and a half where neither is."""
    return (np.sign(_numbers(rows, "count_good") - _numbers(rows, "count_bad")) + 1) / 2


def hard_rows(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    if baseline_answers(rows).isna().all():
        return {}
    ways = [
        _numbers(rows, "attractors") > 0,
        _numbers(rows, "distance") > NEAR,
        baseline_answers(rows) == 0,
    ]
    chosen = [*ways, ways[0] | ways[1] | ways[2]]
    return {name: rows[each] for name, each in zip(HARD_GROUPS, chosen, strict=True)}


def group_score(name: str, rows: pd.DataFrame, formulas: Sequence[str] = ()) -> Group:
    scored = scored_rows(rows)
    weights, clusters = weights_of(scored), clusters_of(scored)
    accuracy = accuracy_interval(scored["correct"].to_numpy(float), weights, clusters)
    margin = mean_nats(scored["margin"].to_numpy(float), weights, clusters)
    baseline = float(100 * weights @ baseline_answers(scored).to_numpy(float))
    predictions = [
        {"formula": formula, "accuracy": 100 * float(scored[prediction_column(n)].mean())}
        for n, formula in enumerate(formulas if len(scored) else ())
    ]
    return Group(
        name,
        *(accuracy.value, accuracy.low, accuracy.high, margin.value, margin.low, margin.high),
        pairs=len(scored),
        words=_words_in(scored),
        left_out=len(rows) - len(scored),
        baseline=baseline if len(scored) and not np.isnan(baseline) else None,
        predictions=predictions,
    )


def score_model(
    answers: Answers, by: Sequence[str] = (), condition: str | None = None
) -> ModelScore:
    rows = answers.frame
    covered, headline = headline_rows(rows)
    reasons = rows.loc[rows["left_out"] != "", "left_out"].value_counts()
    return ModelScore(
        **vars(group_score(answers.name, headline)),
        **answers.intake,
        set=covered,
        condition=condition,
        scoring=answers.options.scoring,
        per=answers.options.per,
        reasons={str(reason): int(count) for reason, count in reasons.items()},
        sets=[group_score(*each) for each in sets_of(rows).items()],
        groups=[group_score(*each) for each in groups_of(rows, by or ["phenomenon"])],
        paradigms=[
            group_score(name, own, answers.formulas.get(name, ()))
            for name, own in groups_of(rows, ["paradigm"])
        ],
        hard=[group_score(*each) for each in hard_rows(rows).items()],
    )
