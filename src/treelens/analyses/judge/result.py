"""What `judge` found, as text, as a file and as a picture."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import pandas as pd

from treelens.analyses.judge.run import Answers
from treelens.analyses.judge.summary import Group, ModelScore, model_differences, score_model
from treelens.errors import TreelensError
from treelens.files import PathLike
from treelens.grammar.intake import describe_convention, describe_left_out
from treelens.report.shown import Block, Plotted
from treelens.report.table import Cell, Table
from treelens.scores.frame import write_frame
from treelens.stats.estimate import Estimate, Nats
from treelens.stats.gaps import p_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_WEAKEST = 3


class Judgement(Plotted):
    """
    frame: a row for each pair and model, with the pairs' own columns
    models: each model's `accuracy`, `low`, `high`, `margin`, `pairs`, `groups` and `paradigms`
    differences: between each two models, overall and then by group
    """

    _PICTURE = "Accuracy by group"

    def __init__(self, answers: Sequence[Answers], by: str | None = None) -> None:
        self.frame = pd.concat([each.frame for each in answers], ignore_index=True)
        self.models = [score_model(each, by) for each in answers]
        self.differences = model_differences({each.name: each.frame for each in answers}, by)
        self._by = by

    @property
    def accuracy(self) -> float:
        """Of the one model, in percent."""
        if len(self.models) > 1:
            raise TreelensError("several models were judged: each of `models` has its accuracy")
        return self.models[0].accuracy

    def save(self, path: PathLike) -> None:
        write_frame(path, self.frame, decimals=6)

    def to_json(self) -> dict[str, Any]:
        differences = list(map(asdict, self.differences))
        return {
            "models": list(map(asdict, self.models)),
            "differences": [each for each in differences if each["group"] is None],
            "group_differences": [each for each in differences if each["group"] is not None],
        }

    def _draw(self) -> "Figure":
        from treelens.analyses.judge.drawing import draw_groups

        return draw_groups(self.models, self._by)

    def _blocks(self) -> list[Block]:
        blocks: list[Block] = [_introduction(model) for model in self.models]
        if not any(model.pairs for model in self.models):
            return blocks
        blocks.append(self._overall())
        if self._by or len(self.models[0].groups) > 1:
            blocks.append(self._groups())
        if self.differences:
            blocks.append(self._differences())
        return [*blocks, *map(self._weakest, self.models)]

    def _overall(self) -> Table:
        rows: list[list[Cell]] = []
        for model in self.models:
            paradigms = sum(1 for paradigm in model.paradigms if paradigm.pairs)
            rows.append([model.name, _cell(model), Nats(model.margin), model.pairs, paradigms])
        note = (
            "Accuracy is the share of pairs whose good sentence is the likelier, as the mean of "
            "the paradigms' shares. Brackets hold 95% intervals. The margin is in nats."
        )
        scored = self.frame[self.frame["left_out"] == ""]
        if scored.groupby(["paradigm", "item"]).size().min() < len(self.models):
            note += (
                " The models were not scored on the same pairs: compare them by the differences."
            )
        return Table(["Model", "Accuracy", "Margin", "Pairs", "Paradigms"], rows, note)

    def _groups(self) -> Table:
        by_model = [{group.name: group for group in model.groups} for model in self.models]
        rows = []
        for name in dict.fromkeys(name for groups in by_model for name in groups):
            found = (groups.get(name) for groups in by_model)
            rows.append([name, *(c for g in found for c in (_cell(g), g.pairs if g else 0))])
        names = [model.name if len(self.models) > 1 else "Accuracy" for model in self.models]
        columns = [self._by or "Phenomenon", *(c for name in names for c in (name, "Pairs"))]
        return Table(columns, rows, "Each group pools its pairs." if self._by else "")

    def _differences(self) -> Table:
        rows: list[list[Cell]] = [
            [
                *(f"{gap.a} less {gap.b}", gap.group or "all"),
                *(
                    Estimate(gap.difference, gap.low, gap.high),
                    p_text(gap.p),
                    gap.pairs,
                    gap.better,
                ),
            ]
            for gap in self.differences
        ]
        grouped = sum(gap.group is not None for gap in self.differences)
        families = {"pairs of models": len(rows) - grouped, "tests of groups": grouped}
        many = " and for the ".join(f"{n} {name}" for name, n in families.items() if n > 1)
        note = "Paired, on the pairs that both models scored."
        note += f" Intervals and p are corrected (Bonferroni) for the {many}." if many else ""
        return Table(["Models", "Group", "Difference", "p", "Pairs", "Better"], rows, note)

    def _weakest(self, model: ModelScore) -> str:
        failing = [p for p in model.paradigms if p.pairs and p.accuracy < 100]
        lines = []
        for paradigm in sorted(failing, key=lambda paradigm: paradigm.accuracy)[:_WEAKEST]:
            rows = self.frame[
                self.frame["model"].eq(model.name) & self.frame["paradigm"].eq(paradigm.name)
            ]
            failure = rows[rows["correct"].eq(0).fillna(False)].iloc[0]
            lines.append(
                f"{paradigm.name}: {paradigm.accuracy:.1f}% of {paradigm.pairs:,}. It fails on"
            )
            if pd.isna(failure["sentence_good"]):
                lines.append(f"  item {failure['item_number']:.0f}: {failure['conditions']}")
            else:
                lines += [
                    f"  good: {failure['sentence_good']}",
                    f"  bad:  {failure['sentence_bad']}",
                ]
        return "\n".join([f"The weakest paradigms of {model.name}:", *lines]) if lines else ""


def _introduction(model: ModelScore) -> str:
    convention = describe_convention(model.scoring, model.pll, model.start)
    used = f"{model.pairs:,} pairs ({model.words:,} words)." if model.pairs else "No accuracy."
    lines = [f"{model.name}: {convention}.", f"{used} {describe_left_out(model.reasons)}"]
    empty = [paradigm.name for paradigm in model.paradigms if not paradigm.pairs]
    if empty and model.pairs:
        lines.append(
            f"No accuracy for {len(empty)} paradigms, with no pair to score: {', '.join(empty)}."
        )
    return "\n".join([*lines, *(f"Warning: {caveat}" for caveat in model.caveats)])


def _cell(group: Group | None) -> Cell:
    return Estimate(group.accuracy, group.low, group.high) if group and group.pairs else None
