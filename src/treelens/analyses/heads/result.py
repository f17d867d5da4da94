"""What `heads` found, as text, as a file and as a picture."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING

import pandas as pd

from treelens.analyses.heads.run import best_heads
from treelens.files import PathLike
from treelens.models.identity import ModelInfo
from treelens.report.table import Cell, Interval, Table, to_html, to_text
from treelens.scores.frame import write_frame
from treelens.treebank.overlap import describe_overlap

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# With so few relations there is room for more than each one's best head.
_FEW_RELATIONS, _TOP_OF_FEW = 3, 5


@dataclass(frozen=True, eq=False, repr=False)
class Heads:
    """`frame` has a row for each head, relation and direction. Scores are percentages."""

    frame: pd.DataFrame
    model: ModelInfo
    held_out: bool = False
    unranked: Sequence[str] = ()

    @property
    def overlap(self) -> int:
        """How many test sentences also ranked the heads."""
        return int(self.frame["overlap"].iloc[0])

    def best(self, top: int = 1) -> pd.DataFrame:
        """The `top` heads of each relation and direction, as the selection ranks them."""
        return best_heads(self.frame, top)

    def save(self, path: PathLike) -> None:
        write_frame(path, self.frame)

    def plot(self, path: PathLike | None = None) -> "Figure":
        """A layer-by-head map of test DepAcc for each relation and direction."""
        from treelens.analyses.heads.map_drawing import draw_test_maps
        from treelens.report.style import save_figure, styled

        with styled():
            figure = draw_test_maps(self.frame)
            if path is not None:
                save_figure(figure, path)
        return figure

    def __str__(self) -> str:
        return f"{self._introduction()}\n\n{to_text(self._table())}"

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        from treelens.report.style import styled

        picture = io.BytesIO()
        with styled():
            self.plot().savefig(picture, format="png", dpi=90)
        source = f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"
        image = f'<img alt="DepAcc by layer and head" src="{source}">'
        return f"<p>{escape(self._introduction())}</p>{to_html(self._table())}{image}"

    def _introduction(self) -> str:
        first, model = self.frame.iloc[0], self.model
        where = ", the last fifth, held out" if self.held_out else " of the test treebank"
        lines = [
            f"{model.name}: {model.layers} layers of {model.heads} heads, counted from 0.",
            f"Ranked on {first['selection_sentences']:,} sentences ({first['selection_words']:,} "
            f"words); scored on {first['sentences']:,} sentences ({first['words']:,} words)"
            f"{where}.",
        ]
        if model.causal:
            lines.append(
                "The model is causal: a direction and its baseline cover only the arcs whose "
                f"reading word is the later one. Its start token is {model.start}."
            )
        if self.overlap:
            lines.append(f"Warning: {describe_overlap(self.overlap, first['sentences'])}.")
        return "\n".join(lines)

    def _table(self) -> Table:
        few = self.frame["relation"].nunique() <= _FEW_RELATIONS
        best = self.best(_TOP_OF_FEW if few else 1)
        best = best.sort_values(
            ["relation", "selection_arcs"], ascending=[True, False], kind="stable"
        )
        rows: list[list[Cell]] = [
            [row["relation"], row["direction"], row["layer"], row["head"], *head_cells(row)]
            for row in best.to_dict("records")
        ]
        note = (
            "In d2p the dependent attends to its parent, and in p2d the reverse. Brackets hold 95% "
            "intervals. The baseline always guesses the relation's commonest offset."
        )
        if empty := sorted(set(self.frame["relation"]) - set(best["relation"])):
            note += f" No head finds any arc of: {', '.join(empty)}."
        if self.unranked:
            note += f" Only in the test sentences, and so not ranked: {', '.join(self.unranked)}."
        return Table(["Relation", "Direction", "Layer", "Head", *HEAD_COLUMNS], rows, note)


HEAD_COLUMNS = ("DepAcc", "Arcs", "Baseline", "Verdict")


def head_cells(row: dict) -> list[Cell]:
    if not row["arcs"]:
        return [None, 0, None, "no test arcs"]
    verdict = "beats position" if row["beats_position"] else "no better than position"
    if not row["beats_position"] and row["depacc"] > row["baseline"]:
        verdict = "not surely better than position"
    return [Interval(row["depacc"], row["low"], row["high"]), row["arcs"], row["baseline"], verdict]
