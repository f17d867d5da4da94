"""What `heads` found, as text, as a file and as a picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from treelens.files import PathLike
from treelens.head_ranking.ranking import ENOUGH_ARCS, best_heads, with_enough_arcs
from treelens.models.identity import ModelInfo
from treelens.report.shown import Block, Plotted, is_document
from treelens.report.table import Cell, Table
from treelens.scores.frame import write_frame
from treelens.stats.estimate import Estimate
from treelens.treebank.overlap import describe_dropped

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# With so few relations there is room for more than each one's best head.
_FEW_RELATIONS, _TOP_OF_FEW = 3, 5

HEAD_COLUMNS = ("DepAcc", "Arcs", "Baseline", "Tags", "Where tags fail", "Verdict")
BASELINES = (
    "The baseline always guesses the relation's commonest offset, and Tags its commonest rule on "
    "gold tags, such as the next verb, read from whichever end of the arc gives the better "
    "rule. “Where tags fail” is the head's DepAcc on the arcs that "
    "this rule gets wrong, with their count. Each verdict is tested alone."
)
NO_TAGS = "The tag baseline is missing, since the sentences have no tags (UPOS)."


@dataclass(frozen=True, eq=False, repr=False)
class Heads(Plotted):
    """`frame` has a row for each head, relation and direction. Scores are percentages."""

    frame: pd.DataFrame
    model: ModelInfo
    held_out: bool = False
    unranked: Sequence[str] = ()
    dropped: int = 0
    _PICTURE = "DepAcc by layer and head"

    def best(self, top: int = 1) -> pd.DataFrame:
        """The `top` heads of each relation and direction, as the selection ranks them."""
        return best_heads(self.frame, top)

    def save(self, path: PathLike) -> None:
        if is_document(path):
            self.save_tables(path)
        else:
            write_frame(path, self.frame)

    def _draw(self) -> "Figure":
        from treelens.views.head_maps import draw_test_maps

        return draw_test_maps(self.frame)

    def _blocks(self) -> list[Block]:
        return [self._introduction(), self._table()]

    def _introduction(self) -> str:
        first, model = self.frame.iloc[0], self.model
        where = ", the last fifth, held out" if self.held_out else " of the test treebank"
        lines = [
            f"{model.title}: {model.layers} layers of {model.heads} heads, counted from 0.",
            f"Ranked on {first['selection_sentences']:,} sentences ({first['selection_words']:,} "
            f"words); scored on {first['sentences']:,} sentences ({first['words']:,} words)"
            f"{where}.",
        ]
        if model.causal:
            start = f" Its start token is {model.start}." if model.start else ""
            lines.append(
                "The model is causal: a direction and its baselines cover only the arcs whose "
                f"reading word is the later one.{start}"
            )
        if self.dropped:
            lines.append(f"{describe_dropped(self.dropped)}.")
        return "\n".join(lines)

    def _table(self) -> Table:
        few = self.frame["relation"].nunique() <= _FEW_RELATIONS
        ranked = with_enough_arcs(self.frame)
        best = best_heads(ranked, _TOP_OF_FEW if few else 1)
        best = best.sort_values(
            ["relation", "selection_arcs"], ascending=[True, False], kind="stable"
        )
        rows: list[list[Cell]] = [
            [row["relation"], row["direction"], row["layer"], row["head"], *head_cells(row)]
            for row in best.to_dict("records")
        ]
        notes = [
            "In d2p the dependent attends to its parent, and in p2d the reverse. Brackets hold 95% "
            f"intervals. {BASELINES}"
        ]
        if self.frame["tag_baseline"].isna().all():
            notes.append(NO_TAGS)
        if empty := sorted(set(ranked["relation"]) - set(best["relation"])):
            notes.append(f"No head finds any arc of: {', '.join(empty)}.")
        rare = self.frame.drop(ranked.index).groupby("relation")["direction"].unique()
        if named := [
            name + (f" ({sides[0]})" if len(sides) == 1 else "") for name, sides in rare.items()
        ]:
            notes.append(
                f"Left out, with too few arcs to rank (under {ENOUGH_ARCS}): {', '.join(named)}."
            )
        if self.unranked:
            notes.append(
                f"Only in the test sentences, and so not ranked: {', '.join(self.unranked)}."
            )
        return Table(
            ["Relation", "Direction", "Layer", "Head", *HEAD_COLUMNS], rows, " ".join(notes)
        )


def head_cells(row: dict) -> list[Cell]:
    if not row["arcs"]:
        return [None, 0, None, None, None, "no test arcs"]
    tags, hard = row.get("tag_baseline"), row.get("hard_depacc")
    return [
        *(Estimate(row["depacc"], row["low"], row["high"]), row["arcs"], row["baseline"]),
        None if pd.isna(tags) else tags,
        None if pd.isna(hard) else f"{hard:.1f} of {row['hard_arcs']:.0f}",
        _verdict(row),
    ]


def _verdict(row: dict) -> str:
    if not row["beats_position"]:
        is_above = row["depacc"] > row["baseline"]
        return "not surely better than position" if is_above else "no better than position"
    if pd.isna(row.get("beats_tags")):
        return "beats position"
    return "beats position and tags" if row["beats_tags"] else "beats position, not tags"
