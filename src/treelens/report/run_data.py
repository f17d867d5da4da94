"""A finished run, as tables and figures read it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from treelens.conventions import Floats
from treelens.files import read_json
from treelens.plan.grid import Decoding, Grid, Pair, usual_decoding
from treelens.plan.layout import Layout
from treelens.plan.settings import Settings
from treelens.scores.bootstrap import interval
from treelens.scores.rows import Row


@dataclass(frozen=True)
class Estimate:
    """The mean of some rows' values: one row, a size's seeds, or several languages."""

    value: float
    rows: Sequence[Row]
    replicates: Floats | None

    @property
    def bounds(self) -> tuple[float, float] | None:
        return None if self.replicates is None else interval(self.replicates)

    def __getitem__(self, key: str) -> Any:
        return self.rows[0].get(key)

    def average(self, key: str) -> int | None:
        values = [row[key] for row in self.rows if key in row]
        return round(float(np.mean(values))) if values else None


def mean_of(parts: Iterable[Estimate | None]) -> Estimate | None:
    """None if any part is missing, so that a mean never quietly covers less than it says."""
    given = list(parts)
    present = [part for part in given if part is not None]
    if not present or len(present) < len(given):
        return None
    samples = [part.replicates for part in present if part.replicates is not None]
    return Estimate(
        float(np.mean([part.value for part in present])),
        [row for part in present for row in part.rows],
        np.mean(samples, axis=0) if len(samples) == len(present) else None,
    )


class RunData:
    def __init__(self, settings: Settings, files: Iterable[str]) -> None:
        self.settings = settings
        self.grid = Grid(settings)
        self.layout = Layout(self.grid)
        self.focus = self.grid.focus
        self._files = [file for file in files if file.startswith(f"{self.layout.root}/scores/")]

    @cached_property
    def rows(self) -> list[Row]:
        return [row for file in self._files for row in read_json(file)]

    def find(self, pair: Pair, **match: Any) -> list[Row]:
        wanted = (match | pair._asdict()).items()
        return [row for row in self.rows if wanted <= row.items()]

    def estimate(self, pair: Pair, **match: Any) -> Estimate | None:
        # `recorded` and the same decoder by name would give one result twice.
        by_seed: dict[Any, Row] = {}
        for row in self.find(pair, **match):
            if by_seed.setdefault(row.get("seed"), row)["value"] != row["value"]:
                raise ValueError(f"{match} matches more than one setting")
        return mean_of(
            Estimate(r["value"], [r], np.array(r["replicates"]) if "replicates" in r else None)
            for r in by_seed.values()
        )

    def trees(self, pair: Pair, method: str, metric: str = "uas", **other: Any) -> Estimate | None:
        """A method's score, by default at the headline setting and as it is usually decoded."""
        selection = self.grid.headline(pair, method)
        usual = usual_decoding(selection)
        match = {"size": selection.size, "heads": selection.heads, "root": usual.root}
        if method == "ensembles":
            match["decoder"] = "mst"
        return self.estimate(
            pair, experiment="trees", method=method, metric=metric, **match | other
        )

    def chain(self, pair: Pair, method: str, root: str = "gold") -> Estimate | None:
        """`best-chain` is the better of left and right."""
        names = [method.replace("best", side) for side in ("left", "right")]
        found = (self.estimate(pair, experiment="trees", method=name, root=root) for name in names)
        return max(filter(None, found), key=lambda estimate: estimate.value, default=None)

    def depacc(
        self, pair: Pair, relation: str, direction: str = "", **other: Any
    ) -> Estimate | None:
        """Of a relation in a direction, or without one the mean of `clausal` or `non-clausal`."""
        match = {"size": self.grid.size, "heads": self.grid.heads, "scheme": "modified"}
        match |= {"direction": direction} if direction else {}
        return self.estimate(
            pair, experiment="depacc", method="ensembles", relation=relation, **match | other
        )

    def positional(self, pair: Pair, relation: str, scheme: str = "modified") -> Estimate | None:
        source = self.settings["positional_baseline"]
        return self.estimate(
            pair, method="positional", source=source, relation=relation, scheme=scheme
        )

    def headline_trees(self, pair: Pair) -> Decoding:
        return usual_decoding(self.grid.headline(pair, "ensembles"))

    def shown(self, key: str, count: int) -> list[Pair]:
        """The languages that `figures.<key>` names, filled up to `count` with others of the run."""
        pairs = self.grid.across_languages if key == "tree_languages" else self.grid.multilingual
        wanted = self.settings["figures"][key]
        named = [pair for code in wanted for pair in pairs if pair.language == code]
        return list(dict.fromkeys([*named, *pairs]))[: max(count, len(named))]


def coverage_note(estimate: Estimate | None) -> str:
    if estimate is None:
        return ""
    note = f"Scored on {estimate['sentences']:,} sentences and {estimate['words']:,} words."
    if estimate["windowed"]:
        note += f" {estimate['windowed']} exceeded the model's window and were read in parts."
    return note
