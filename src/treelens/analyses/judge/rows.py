"""A model's answers as rows of scores."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from treelens.analyses.judge.plan import ALL
from treelens.analyses.judge.summary import (
    baseline_answers,
    clusters_of,
    group_score,
    hard_rows,
    headline_rows,
    scored_rows,
    weights_of,
)
from treelens.grammar.groups import groups_of
from treelens.grammar.minimal_pairs import KEYS
from treelens.scores.rows import Row, packed_replicates
from treelens.stats.accuracy import accuracy_interval
from treelens.stats.bootstrap import resampled_sums
from treelens.stats.gaps import mean_gap

_BINS = {
    "attractors": ([-1, 0, 1, np.inf], ["0", "1", "2 or more"]),
    "distance": ([0, 1, 3, 7, np.inf], ["1", "2 to 3", "4 to 7", "8 or more"]),
}


def score_rows(frame: pd.DataFrame, is_own: bool) -> Iterator[Row]:
    """`is_own` says that the pairs are from the language's treebank, and so have a baseline."""
    headline = headline_rows(frame)[1]
    yield _accuracy(headline) | Row(paradigm=ALL, replicates=_replicates(headline))
    parts = [*groups_of(frame, ["phenomenon"]), *(groups_of(frame, ["paradigm"]) if is_own else ())]
    yield from (_accuracy(rows) | Row(paradigm=name) for name, rows in parts)
    if not is_own:
        return
    for name, rows in [(ALL, frame), *parts]:
        yield from (row | Row(paradigm=name) for row in _against_baseline(scored_rows(rows)))
    for name, rows in hard_rows(frame).items():
        yield _accuracy(rows) | Row(method="hard", label=name)
    subjects = frame[frame["relation"] == "nsubj"]
    for column, (edges, names) in _BINS.items() if len(subjects) else ():
        for name, rows in subjects.groupby(
            pd.cut(subjects[column], edges, labels=names), observed=True
        ):
            yield _accuracy(rows) | Row(method=column, label=str(name), relation="nsubj")


def _accuracy(rows: pd.DataFrame) -> Row:
    score = group_score("", rows)
    sentences = scored_rows(rows)[list(KEYS)].dropna().size
    row = Row(
        method="model", metric="accuracy", value=score.accuracy, low=score.low, high=score.high
    )
    covered = Row(sentences=sentences, words=score.words) if sentences else Row()
    return row | covered | Row(items=score.pairs, left_out=score.left_out)


def _replicates(rows: pd.DataFrame) -> str:
    """Over all the rows, scored or not, so that every model gets the same resamples."""
    weights = np.zeros(len(rows))
    weights[rows["correct"].notna()] = weights_of(scored_rows(rows))
    totals = resampled_sums(weights)
    hits = resampled_sums(weights * rows["correct"].fillna(0).to_numpy(float))
    return packed_replicates(100 * hits / np.where(totals > 0, totals, np.nan))


def _against_baseline(scored: pd.DataFrame) -> Iterator[Row]:
    if scored.empty:
        return
    baseline, weights, clusters = (
        baseline_answers(scored).to_numpy(float),
        weights_of(scored),
        clusters_of(scored),
    )
    gap = mean_gap(100 * (scored["correct"].to_numpy(float) - baseline), 100, weights, clusters)
    estimates = {
        "commoner-form": accuracy_interval(baseline, weights, clusters),
        "over-commoner-form": gap.in_points,
    }
    for method, (value, low, high) in estimates.items():
        yield Row(
            metric="accuracy", items=len(scored), method=method, value=value, low=low, high=high
        )
