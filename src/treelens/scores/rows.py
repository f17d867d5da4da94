"""Scores as rows that carry their settings and their coverage."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from treelens.conventions import Floats
from treelens.scores.bootstrap import interval, replicates
from treelens.scores.counts import Counts
from treelens.treebank.sentence import Sentence

Row = dict[str, Any]

_TEXT, _WHOLE, _REAL = "string", "Int64", "float64"
# Those of scores.tsv, in order, with their types in the frame.
COLUMNS = {
    **dict.fromkeys(("experiment", "language", "model", "method", "source"), _TEXT),
    **dict.fromkeys(("size", "selected", "heads", "seed"), _WHOLE),
    **dict.fromkeys(("decoder", "root", "scheme", "subset"), _TEXT),
    "exponent": _REAL,
    **dict.fromkeys(("relation", "direction", "metric"), _TEXT),
    **dict.fromkeys(("value", "low", "high"), _REAL),
    **dict.fromkeys(("items", "sentences", "words", "windowed"), _WHOLE),
    "unknown_percent": _REAL,
    **dict.fromkeys(("fallbacks", "heads_used", "parameters"), _WHOLE),
    **dict.fromkeys(("note", "test"), _TEXT),
    "causal": "boolean",
    **dict.fromkeys(("overlap", "relations"), _WHOLE),
    "layer": _TEXT,
    "step": _WHOLE,
}
# `text` is a digest of the scored sentences, where they depend on the model.
INTERNAL = {"replicates": _TEXT, "text": _TEXT}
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
    if metric in _HEADLINE or settings.get("method") == "findings":
        row["replicates"] = base64.b64encode(values.astype("<f4").tobytes()).decode()
    return row


def replicates_of(row: Row) -> Floats | None:
    packed = row.get("replicates")
    return np.frombuffer(base64.b64decode(packed), "<f4").astype(float) if packed else None


def metric_rows(counts: Mapping[str, Counts], settings: Row) -> list[Row]:
    """A row for each metric that has something to score."""
    return [mean_row(name, [own], settings) for name, own in counts.items() if own.totals.any()]
