"""What `ablate` found."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from treelens.grammar.intake import describe_convention, describe_left_out
from treelens.interventions.trial import CHANGES, Measured, Part
from treelens.models.identity import Head, head_name
from treelens.report.shown import Block, Plotted
from treelens.report.table import Cell, Table
from treelens.stats.estimate import Estimate, Nats
from treelens.views.changed_heads import draw_controls_at, outcomes_table, parts_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Change:
    """With its paired 95% interval over pairs."""

    difference: float
    low: float
    high: float


@dataclass(repr=False, eq=False)
class Ablation(Plotted):
    """
    ablated: without the `heads`; or under `keep`, with them alone
    difference: in `accuracy` and `margin`, ablated less intact
    over_controls: the same, less the mean of these controls. It covers the pairs' luck alone.
    p: of the test against the controls, on which `exceeds_controls` and `verdict` rest
    left_out: how many pairs were read but not scored; `reasons` says why
    removed: each of the heads, with its DepAcc if a table gave it
    items: a row for each pair, intact and changed
    frame: a row for the intact model, one for the ablated, and one for each control
    """

    intact: Measured
    ablated: Measured
    controls: list[Measured]
    heads: list[Head]
    pairs: int
    left_out: int
    words: int
    difference: dict[str, Change]
    over_controls: dict[str, Change]
    p: float | None
    exceeds_controls: bool
    verdict: str
    relation: str | None
    scoring: str
    replacement: str
    keep: bool
    causal: bool
    start: str | None
    files: dict[str, dict[str, Any]]
    by: list[str]
    groups: list[Part]
    unknown_percent: float
    reasons: dict[str, int]
    caveats: list[str]
    removed: list[dict[str, Any]]
    items: pd.DataFrame

    _PICTURE = "The heads against random ones"

    def __post_init__(self) -> None:
        names = ["intact", "ablated", *["control"] * len(self.controls)]
        outcomes = map(asdict, (self.intact, self.ablated, *self.controls))
        self.frame = pd.DataFrame(outcomes).assign(condition=names, pairs=self.pairs)

    def _rows_to_save(self) -> pd.DataFrame:
        return self.items

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "items"}

    @property
    def _changed(self) -> str:
        return "Only the heads" if self.keep else "Without the heads"

    def _blocks(self) -> list[Block]:
        convention = describe_convention(self.scoring, None if self.causal else "word", self.start)
        introduction = (
            f"{self.pairs:,} pairs ({self.words:,} words); {convention}. "
            f"{describe_left_out(self.reasons)} {CHANGES[self.replacement]}"
        )
        accuracy, margin = (vars(self.difference[key]).values() for key in ("accuracy", "margin"))
        outcomes = outcomes_table(
            [("Intact", self.intact), (self._changed, self.ablated)], self.controls
        )
        difference: list[Cell] = ["Difference", Estimate(*accuracy), Nats(*margin), None]
        files = [
            Part(name, *own.values()) for name, own in self.files.items() if len(self.files) > 1
        ]
        return [
            "\n".join([introduction, *(f"Warning: {caveat}" for caveat in self.caveats)]),
            outcomes._replace(rows=[*outcomes.rows[:2], difference, *outcomes.rows[2:]]),
            self._heads(),
            parts_table("File", files, self._changed),
            parts_table(" × ".join(self.by), self.groups, self._changed),
            self.verdict,
        ]

    def _heads(self) -> Block:
        if not any("selection_depacc" in head for head in self.removed):
            return f"The heads, as layer-head from 0: {', '.join(map(head_name, self.heads))}."
        beats: dict[Any, str] = {True: "yes", False: "no"}
        rows: list[list[Cell]] = [
            [
                head_name((head["layer"], head["head"])),
                *map(head.get, ("direction", "selection_depacc", "depacc", "baseline")),
                beats.get(head.get("beats_position")),
            ]
            for head in self.removed
        ]
        columns = [
            "Head",
            "Direction",
            "Selection DepAcc",
            "Test DepAcc",
            "Baseline",
            "Beats position",
        ]
        return Table(columns, rows, f"The heads, with their DepAcc for {self.relation}.")

    def _draw(self) -> "Figure":
        from treelens.report.dot_plot import draw_dots
        from treelens.report.style import BLUE, GREY, new_figure

        figure = new_figure(7 + 3.5 * bool(self.groups), max(3, 1 + 0.3 * len(self.groups)))
        panels = figure.subplots(1, 2 + bool(self.groups))
        scales = {"accuracy (%)": "estimate", "margin (nats)": "nats"}
        for axes, (label, measure) in zip(panels, scales.items(), strict=False):
            for place, point in enumerate(
                getattr(each, measure) for each in (self.intact, self.ablated)
            ):
                axes.vlines(place, point.low, point.high, BLUE)
                axes.plot(place, point.value, "o", color=BLUE)
            draw_controls_at(
                axes, 2, [getattr(each, measure).value for each in self.controls], 0.2, GREY
            )
            axes.axhline(50 if measure == "estimate" else 0, color=GREY, linestyle=":", linewidth=1)
            axes.set_xticks(
                range(3), ["Intact", self._changed.replace(" the", "\nthe"), "Random\nsets"]
            )
            axes.set(ylabel=label, xlim=(-0.5, 2.5))
        if self.groups:
            series = {
                "Intact": [part.intact.estimate for part in self.groups],
                self._changed: [part.changed.estimate for part in self.groups],
            }
            draw_dots(panels[2], [part.name for part in self.groups], series)
            panels[2].set(xlabel="accuracy (%)", ylabel=" × ".join(self.by))
            panels[2].legend(fontsize=8)
        figure.suptitle(
            f"{len(self.heads)} heads, {self.pairs:,} pairs, {self.replacement}", fontsize=10
        )
        return figure
