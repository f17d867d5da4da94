"""A finished run, as tables and figures read it: one frame of scores, and queries on it."""

from collections.abc import Iterable
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from treelens.errors import TreelensError
from treelens.files import read_json
from treelens.plan.grid import Grid
from treelens.plan.layout import Layout
from treelens.plan.settings import Settings
from treelens.plan.trials import CAUSAL_POSITION, EVALUATION, POSITION, Pair, usual_root
from treelens.report.estimate import Estimate, mean_over_seeds
from treelens.scores.frame import read_head_table, to_frame
from treelens.scores.rows import Row, replicates_of
from treelens.treebank.schemes import SCHEMES, Scheme


class RunData:
    """`rows_read` gathers every row that a query returned, so that their caveats can be shown."""

    def __init__(self, settings: Settings, files: Iterable[str]) -> None:
        self.settings = settings
        self.grid = Grid(settings)
        self.layout = Layout(self.grid)
        self.focus = self.grid.focus
        self.rows_read: list[Row] = []
        self._files = [file for file in files if file.startswith(f"{self.layout.root}/scores/")]
        self._columns_of = cache(self._pair_columns)
        self._read_head_table = cache(read_head_table)

    @cached_property
    def frame(self) -> pd.DataFrame:
        """Without a position control whose mask matches no model of its language."""
        rows = [row for file in dict.fromkeys(self._files) for row in read_json(file)]
        masks = {
            (r["language"], r["causal"]) for r in rows if r["model"] in self.settings["models"]
        }
        for key, causal in {(row["model"], row["causal"]) for row in rows}:
            if self.settings["models"].get(key, {}).get("causal", causal) != causal:
                raise TreelensError(f"config: models.{key}.causal must be {str(causal).lower()}")
        return to_frame(
            {"test": EVALUATION} | row
            for row in rows
            if row["model"] not in (POSITION, CAUSAL_POSITION)
            or (row["language"], row["causal"]) in masks
        )

    def _pair_columns(self, pair: Pair) -> dict[str, Any]:
        own = self.frame[
            self.frame["language"].eq(pair.language) & self.frame["model"].eq(pair.model)
        ]
        return {name: own[name].to_numpy(object, na_value=None) for name in own.columns}

    def find(self, pair: Pair, **match: Any) -> list[Row]:
        """On the evaluation treebank, unless `test` is given. A misspelt column is a KeyError."""
        columns = self._columns_of(pair)
        chosen = np.ones(len(columns["metric"]), bool)
        for name, value in ({"test": EVALUATION} | match).items():
            chosen &= columns[name] == value
        rows = [{name: own[row] for name, own in columns.items()} for row in np.flatnonzero(chosen)]
        self.rows_read += rows
        return rows

    def estimate(self, pair: Pair, **match: Any) -> Estimate | None:
        return _over_seeds(self.find(pair, **match), match)

    def trees(self, pair: Pair, method: str, metric: str = "uas", **other: Any) -> Estimate | None:
        """A method's score, by default at the headline setting and as it is usually decoded."""
        selection = self.grid.headline(pair, method)
        match = {"experiment": "trees", "size": selection.size, "heads": selection.heads}
        match["root"] = usual_root(method)
        if "step" in other:
            match["experiment"] = "checkpoints"
        if method == "ensembles":
            match["decoder"] = "mst"
        return self.estimate(pair, method=method, metric=metric, **match | other)

    def chain(self, pair: Pair, method: str, root: str = "gold", **other: Any) -> Estimate | None:
        """`best-chain` is the better of left and right."""
        names = [method.replace("best", side) for side in ("left", "right")]
        match = {"experiment": "checkpoints" if "step" in other else "trees", "root": root} | other
        found = (self.estimate(pair, method=name, **match) for name in names)
        return max(filter(None, found), key=lambda estimate: estimate.value, default=None)

    def depacc(self, pair: Pair, relation: str | None = None, **other: Any) -> Estimate | None:
        """Of ensembles: for a relation or a group of them, by default the scheme's main group.

        Without a `direction`, it is that of both together.
        """
        match = {"method": "ensembles", "size": self.grid.size, "heads": self.grid.heads}
        return self._depacc(pair, relation, match | other)

    def positional(self, pair: Pair, relation: str | None = None, **other: Any) -> Estimate | None:
        match = {"method": "positional", "source": self.settings["positional_baseline"]}
        return self._depacc(pair, relation, match | other)

    def _depacc(self, pair: Pair, relation: str | None, match: dict[str, Any]) -> Estimate | None:
        scheme = self.scheme(pair)
        usual = {"experiment": "depacc", "scheme": "modified" if scheme.modifiable else scheme.name}
        if "step" in match:
            usual["experiment"] = "checkpoints"
        match = usual | {"relation": relation or scheme.main_group} | match
        rows = self.find(pair, **match)
        if len({row["direction"] for row in rows}) < 2:
            return _over_seeds(rows, match)
        value = np.average([row["value"] for row in rows], weights=[row["items"] for row in rows])
        return Estimate(float(value), rows, None)

    def scheme(self, pair: Pair) -> Scheme:
        return SCHEMES[self.grid.scheme(pair.language)]

    def is_causal(self, pair: Pair) -> bool:
        return any(self._columns_of(pair)["causal"])

    def control(self, pair: Pair, name: str) -> Pair:
        return self.grid.control(pair, name, self.is_causal(pair))

    def steps(self, pair: Pair) -> list[int]:
        return list(self.layout.series(pair.model))

    def heads(self, pair: Pair) -> pd.DataFrame:
        """Every head, as `treelens heads` gives them."""
        self.depacc(pair)  # they share its sentences, and so its caveats
        return self._read_head_table(self.layout.head_table(*pair)).copy()

    def selection_maps(self, pair: Pair) -> dict[str, Any]:
        self.depacc(pair)
        return read_json(self.layout.head_map(*pair))

    def shown(self, key: str, count: int) -> list[Pair]:
        """The languages that `figures.<key>` names, filled up to `count` with others of the run."""
        pairs = self.grid.across_languages if key == "tree_languages" else self.grid.multilingual
        wanted = self.settings["figures"][key]
        named = [pair for code in wanted for pair in pairs if pair.language == code]
        return list(dict.fromkeys([*named, *pairs]))[: max(count, len(named))]


def _over_seeds(rows: Iterable[Row], match: dict[str, Any]) -> Estimate | None:
    # `recorded` and the same decoder by name would give one result twice.
    by_seed: dict[Any, Row] = {}
    for row in rows:
        if by_seed.setdefault(row["seed"], row)["value"] != row["value"]:
            raise ValueError(f"{match} matches more than one setting")
    return mean_over_seeds([Estimate(r["value"], [r], replicates_of(r)) for r in by_seed.values()])


def coverage_note(estimate: Estimate | None) -> str:
    if estimate is None:
        return ""
    return f"Scored on {estimate['sentences']:,} sentences and {estimate['words']:,} words."
