"""The tables and drawings of a model with heads changed, for `trace` and `ablate` alike."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from treelens.interventions.trial import Measured, Part
from treelens.report.shown import Block
from treelens.report.table import Cell, Table
from treelens.stats.estimate import Nats

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def by_strength(controls: Sequence[Measured]) -> list[Measured]:
    """From the control that leaves least of the margin to the one that leaves most."""
    return sorted(controls, key=lambda control: control.margin)


def median_control(controls: Sequence[Measured]) -> Measured | None:
    return by_strength(controls)[len(controls) // 2] if controls else None


def outcomes_table(
    named: Sequence[tuple[str, Measured]], controls: Sequence[Measured], note: str = ""
) -> Table:
    if median := median_control(controls):
        count, (lowest, *_), highest = (
            len(median.heads),
            by_strength(controls),
            by_strength(controls)[-1],
        )
        extremes = {"lowest margin": lowest, "median": median, "highest margin": highest}
        named = [*named, *((f"{count} random: {name}", each) for name, each in extremes.items())]
        note = f"{len(controls)} controls each take as many random heads in each layer. {note}"
    rows: list[list[Cell]] = [[name, each.estimate, each.nats, each.share] for name, each in named]
    note = f"{note} Brackets hold 95% intervals, and the margin is in nats.".strip()
    return Table(["Heads", "Accuracy", "Margin", "Margin removed (%)"], rows, note)


def parts_table(
    title: str, parts: Sequence[Part], changed: str, name_of: Callable[[str], str] = str
) -> Block:
    rows: list[list[Cell]] = [
        [
            name_of(part.name),
            part.pairs,
            part.intact.estimate,
            part.changed.estimate,
            Nats(part.intact.margin),
            part.changed.nats,
        ]
        for part in parts
    ]
    return (
        Table([title, "Pairs", "Intact", changed, "Margin", "Changed margin"], rows) if rows else ""
    )


def draw_controls_at(
    axes: "Axes", place: float, values: Sequence[float], width: float, colour: str
) -> None:
    spread = place + np.linspace(-width, width, len(values))
    axes.plot(spread, values, "x", color=colour, markersize=4, label="random heads")
