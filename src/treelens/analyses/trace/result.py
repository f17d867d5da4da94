"""What `trace` found, as text, as a file and as a picture."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import pandas as pd

from treelens.analyses.trace.looking import PLACES
from treelens.analyses.trace.run import KindTrace, Measured
from treelens.files import PathLike
from treelens.grammar.intake import describe_convention, describe_left_out
from treelens.models.identity import ModelInfo
from treelens.report.shown import Block, Plotted
from treelens.report.table import Cell, Table
from treelens.scores.frame import write_frame
from treelens.stats.estimate import Estimate, Nats
from treelens.stats.gaps import LEVEL, p_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CHANGES = {
    "swap": "A changed head is told that the controller has the other value (swap).",
    "mean": "A changed head gives its mean output (mean).",
    "zero": "A changed head gives nothing (zero).",
}


class Trace(Plotted):
    """
    kinds: a result for each kind of pair. The first one's fields, such as `heads`, `intact`,
        `changed`, `curve`, `controls` and `p`, can also be read from this object.
    skipped: the kinds that could not be traced, each with its reason
    frame: a row for each kind and head; `exact` is false where `effect` is only the estimate
    """

    _PICTURE = "The heads' effects"

    def __init__(
        self, model: ModelInfo, scoring: str, kinds: Sequence[KindTrace], skipped: dict[str, str]
    ) -> None:
        self.model, self.scoring, self.kinds, self.skipped = model, scoring, list(kinds), skipped
        self.frame = pd.DataFrame([row for kind in kinds for row in self._rows(kind)])

    def __getattr__(self, name: str) -> Any:
        if name not in KindTrace.__dataclass_fields__:
            raise AttributeError(f"a trace has no {name!r}")
        return getattr(self.kinds[0], name)

    def _rows(self, kind: KindTrace) -> Iterator[dict[str, Any]]:
        estimates = kind.ranking.estimates
        heads = map(self.model.locate, range(self.model.layers * self.model.heads))
        for place, head in enumerate(sorted(heads, key=lambda head: -estimates[head])):
            row = {"kind": kind.kind, "layer": head[0], "head": head[1], "rank": place + 1}
            exact = kind.alone[place] if place < len(kind.alone) else None
            yield row | {
                "estimate": estimates[head],
                "effect": exact.effect if exact else estimates[head],
                "exact": exact is not None,
                "low": exact and exact.effect_low,
                "high": exact and exact.effect_high,
                "accuracy": exact and exact.accuracy,
                **({"depacc": kind.depacc.get(head)} if kind.depacc else {}),
                **(
                    {f"to_{k}": v for k, v in kind.looks[place].items()}
                    if exact and kind.looks
                    else {}
                ),
                "pairs": kind.pairs if exact else kind.selection_pairs,
                "with": kind.replacement,
                "scoring": self.scoring,
                "model": self.model.title,
                "start": self.model.start,
            }

    def save(self, path: PathLike) -> None:
        write_frame(path, self.frame, decimals=6)

    def to_json(self) -> dict[str, Any]:
        """The first kind's fields stand at the top, and every kind's under `kinds`."""
        kinds = [
            {
                name: value
                for name, value in asdict(kind).items()
                if name not in ("ranking", "depacc")
            }
            for kind in self.kinds
        ]
        convention = {"model": self.model.title, "scoring": self.scoring, "start": self.model.start}
        return kinds[0] | convention | {"kinds": kinds, "skipped": self.skipped}

    def _draw(self) -> "Figure":
        from treelens.analyses.trace.drawing import draw_trace

        return draw_trace(self.model, self.kinds)

    def _blocks(self) -> list[Block]:
        model = self.model
        convention = describe_convention(
            self.scoring, None if model.causal else "word", model.start
        )
        blocks: list[Block] = [f"{model.title}: {convention}. Layers and heads count from 0."]
        for kind in self.kinds:
            blocks += [_introduction(kind), kind.verdict]
            if kind.traceable or "nothing to trace" not in kind.verdict:
                blocks += [_on_tracking(kind), _together(kind), _alone(kind)]
        if (count := sum(kind.traceable for kind in self.kinds)) > 1:
            blocks.append(f"Each of these {count} kinds is tested alone, with no correction.")
        return [*blocks, *(f"Not traced: {kind}, as {why}" for kind, why in self.skipped.items())]


def _introduction(kind: KindTrace) -> str:
    lines = [
        f"{kind.kind}: ranked on {kind.selection_pairs:,} pairs, and measured on {kind.pairs:,} "
        f"({kind.words:,} words). {describe_left_out(kind.reasons)} {CHANGES[kind.replacement]}"
    ]
    return "\n".join([*lines, *(f"Warning: {caveat}" for caveat in kind.caveats)])


def accuracy_cell(point: Measured) -> Estimate:
    return Estimate(point.accuracy, point.low, point.high)


def _together(kind: KindTrace) -> Table:
    named = [("None", kind.intact), *((f"The best {len(p.heads)}", p) for p in kind.curve)]
    if controls := sorted(kind.controls, key=lambda control: control.margin):
        named += [("The median control", controls[len(controls) // 2])]
        named += [("The strongest control", controls[0])]
    if kind.tracking:
        named.append(
            (
                f"The {len(kind.tracking.changed.heads)} with the highest DepAcc",
                kind.tracking.changed,
            )
        )
    rows: list[list[Cell]] = [
        [name, accuracy_cell(point), Nats(point.margin, point.margin_low, point.margin_high)]
        for name, point in named
    ]
    note = "Brackets hold 95% intervals, and the margin is in nats."
    if controls:
        note = f"{len(controls)} controls each change as many random heads in each layer. {note}"
    return Table(["Heads changed", "Accuracy", "Margin"], rows, note)


def _alone(kind: KindTrace) -> Table:
    rows: list[list[Cell]] = []
    for place, (head, point) in enumerate(zip(kind.heads, kind.alone, strict=True)):
        effect = Nats(point.effect, point.effect_low, point.effect_high)
        rows.append(["{}-{}".format(*head), effect, accuracy_cell(point)])
        rows[-1] += [kind.looks[place][name] for name in PLACES[:2]] if kind.looks else []
        rows[-1] += [kind.depacc.get(head)] if kind.depacc else []
    columns = ["Head alone", "Margin lost", "Accuracy"]
    columns += ["To controller", "To attractor"] if kind.looks else []
    note = (
        "`To` is the percentage of its attention from the predicting position, over all pairs. "
        f"Only {kind.pairs_with_attractor} of them have an attractor."
    )
    note = note if kind.looks else ""
    return Table([*columns, *(["DepAcc"] if kind.depacc else [])], rows, note)


def _on_tracking(kind: KindTrace) -> str:
    if not (tracking := kind.tracking):
        return ""
    verdict = "more than" if tracking.p < LEVEL else "not surely more than"
    changed = tracking.changed
    return (
        f"Of {tracking.name}, {tracking.shared} are among these best heads. That overlap is "
        f"{verdict} the {tracking.expected:.1f} of chance (p = {p_text(tracking.p)}). "
        f"Changing them instead takes accuracy to {changed.accuracy:.1f}% "
        f"[{changed.low:.1f}, {changed.high:.1f}]."
    )
