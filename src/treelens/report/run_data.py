"""A finished run, as tables and figures read it: one frame of scores, and queries on it."""

from collections.abc import Iterable
from functools import cache, cached_property
from typing import Any, cast

import numpy as np
import pandas as pd

from treelens.errors import TreelensError
from treelens.files import read_json
from treelens.plan.grid import Grid
from treelens.plan.language_names import language_name
from treelens.plan.layout import Layout
from treelens.plan.settings import Settings
from treelens.plan.trials import CAUSAL_POSITION, EVALUATION, POSITION, Pair
from treelens.report.estimate import Estimate, mean_over_seeds
from treelens.scores.frame import to_frame
from treelens.scores.rows import Row, replicates_of
from treelens.treebank.schemes import SCHEMES, Scheme

_read_rows = cache(read_json)


class RunData:
    """`files` are a job's inputs, of which those under `scores/` hold the rows."""

    def __init__(self, settings: Settings, files: Iterable[str]) -> None:
        self.settings = settings
        self.grid = Grid(settings)
        self.layout = Layout(self.grid)
        self.focus = self.grid.focus
        self.files = [
            f for f in dict.fromkeys(files) if f.startswith(f"{self.layout.root}/scores/")
        ]
        self._columns_of = cache(self._pair_columns)

    @cached_property
    def rows(self) -> list[Row]:
        """Without a position control whose mask matches no model of its language."""
        rows = [{"test": EVALUATION} | row for file in self.files for row in _read_rows(file)]
        models = self.settings["models"]
        of_models = [row for row in rows if row["model"] in models and "causal" in row]
        for key, causal in {(row["model"], row["causal"]) for row in of_models}:
            if models[key].get("causal", causal) != causal:
                raise TreelensError(f"config: models.{key}.causal must be {str(causal).lower()}")
        masks = {(row["language"], row["causal"]) for row in of_models}
        return [
            row
            for row in rows
            if row["model"] not in (POSITION, CAUSAL_POSITION)
            or (row["language"], row["causal"]) in masks
        ]

    @cached_property
    def frame(self) -> pd.DataFrame:
        return to_frame(self.rows)

    def _pair_columns(self, pair: Pair) -> dict[str, Any]:
        frame = self.frame
        frame = frame[frame["language"].eq(pair.language) & frame["model"].eq(pair.model)]
        return {name: frame[name].to_numpy(object, na_value=None) for name in frame.columns}

    def find(self, pair: Pair, **match: Any) -> list[Row]:
        """On the evaluation treebank, unless `test` is given. A misspelt column is a KeyError."""
        columns = self._columns_of(pair)
        chosen = np.ones(len(columns["metric"]), bool)
        for name, value in ({"test": EVALUATION} | match).items():
            chosen &= columns[name] == value
        places = np.flatnonzero(chosen)
        return [cast(Row, {name: cells[n] for name, cells in columns.items()}) for n in places]

    def estimate(self, pair: Pair, **match: Any) -> Estimate | None:
        """The one score that matches, or the mean of its seeds."""
        # `recorded` and the same decoder by name would give one result twice.
        by_seed: dict[int, Row] = {}
        for row in self.find(pair, **match):
            if by_seed.setdefault(row["seed"], row)["value"] != row["value"]:
                raise ValueError(f"{match} matches more than one setting")
        rows = by_seed.values()
        return mean_over_seeds([Estimate(row["value"], [row], replicates_of(row)) for row in rows])

    def language_name(self, code: str) -> str:
        return language_name(self.settings, code)

    def title_of(self, pair: Pair) -> str:
        return f"{pair.model}, {self.language_name(pair.language)}"

    def scheme(self, pair: Pair) -> Scheme:
        return SCHEMES[self.grid.scheme(pair.language)]

    def is_causal(self, pair: Pair) -> bool:
        return any(self._columns_of(pair)["causal"])

    def control(self, pair: Pair, name: str) -> Pair:
        return self.grid.control(pair, name, self.is_causal(pair))


def coverage_note(estimate: Estimate | None) -> str:
    if estimate is None:
        return ""
    return f"Scored on {estimate['sentences']:,} sentences and {estimate['words']:,} words."
