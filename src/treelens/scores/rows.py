"""Scores as rows that carry their settings and their coverage."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from treelens.scores.attachment import Counts
from treelens.scores.bootstrap import interval, replicates
from treelens.treebank.sentence import Sentence

Row = dict[str, Any]

COLUMNS = (
    *("experiment", "language", "model", "method", "source", "size", "selected", "heads", "seed"),
    *("decoder", "root", "scheme", "subset", "exponent", "relation", "direction", "metric"),
    *("value", "low", "high", "items", "sentences", "words", "windowed", "unknown_percent"),
    *("fallbacks", "heads_used", "parameters", "note"),
)
# Rows of these metrics keep their replicates, for means and paired tests.
_HEADLINE = ("uas", "las", "las_strict", "depacc_mean")


def covering(sentences: Sequence[Sentence]) -> Row:
    return {"sentences": len(sentences), "words": sum(map(len, sentences))}


def mean_row(metric: str, parts: Iterable[Counts], settings: Row) -> Row:
    """The plain mean of some percentages, with its interval."""
    parts = list(parts)
    samples = np.array([replicates(counts) for counts in parts])
    present = (~np.isnan(samples)).sum(0)
    values = np.nansum(samples, 0) / np.where(present, present, np.nan)
    low, high = interval(values)
    value = float(np.mean([counts.percent for counts in parts]))
    items = int(sum(counts.totals.sum() for counts in parts))
    row = settings | {"metric": metric, "value": value, "low": low, "high": high, "items": items}
    keep = metric in _HEADLINE or settings.get("method") == "findings"
    return row | {"replicates": values.round(3).tolist()} if keep else row


def metric_rows(counts: Mapping[str, Counts], settings: Row) -> list[Row]:
    """A row for each metric that has something to score."""
    return [mean_row(name, [own], settings) for name, own in counts.items() if own.totals.any()]
