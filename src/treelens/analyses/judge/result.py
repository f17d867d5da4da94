"""What `judge` found."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from treelens.analyses.judge import shown
from treelens.analyses.judge.answers import Answers
from treelens.analyses.judge.contrasts import contrasts
from treelens.analyses.judge.differences import Difference, condition_scores, differences
from treelens.analyses.judge.summary import score_model
from treelens.errors import TreelensError
from treelens.grammar.groups import NO_VALUE, level_names
from treelens.report.shown import Block, Plotted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# With more models, the terminal has no column for each, and no test between each two.
_FEW_MODELS = 3


class Judgement(Plotted):
    """
    frame: a row for each pair and model, with the pairs' own columns
    regions: a row for each region of a SyntaxGym item
    models: each model's `accuracy`, `low`, `high`, `margin`, `pairs`, `sets`, `groups` and more
    differences: between each two models, for each set and then by group
    conditions, condition_differences: the same for labelled models, over their seeds
    contrasts: between the groups of a design, paired by item
    """

    _PICTURE = "Accuracy by group"

    def __init__(
        self,
        answers: Sequence[Answers],
        labels: Sequence[str | None],
        by: Sequence[str] = (),
        item: str | None = None,
    ) -> None:
        self.frame = pd.concat([each.frame for each in answers], ignore_index=True)
        self.regions = pd.concat([each.regions for each in answers], ignore_index=True)
        self._by = by
        for each in answers if item else ():
            names = level_names(each.frame, item or "")
            each.frame["design_item"] = names.mask(names == NO_VALUE, each.frame["sentence_good"])
        self.models = [
            score_model(each, by, label) for each, label in zip(answers, labels, strict=True)
        ]
        self._frames = {each.name: [each.frame] for each in answers}
        seeds: dict[str, list[pd.DataFrame]] = {}
        if any(labels):
            for each, label in zip(answers, labels, strict=True):
                seeds.setdefault(label or each.name, []).append(each.frame)
            self.frame = self.frame.rename(columns={"condition": "file_condition"})
            named = {model.name: model.condition or model.name for model in self.models}
            self.frame.insert(1, "condition", self.frame["model"].map(named))
        self.conditions = [score for each in seeds.items() for score in condition_scores(*each)]
        self._condition_tests = differences(seeds, by)
        self.condition_differences = [test for test in self._condition_tests if test.group is None]
        paired = answers if item and by else ()
        self.contrasts = [test for each in paired for test in contrasts(each.name, each.frame, by)]

    @cached_property
    def differences(self) -> list[Difference]:
        return differences(self._frames, self._by)

    @property
    def accuracy(self) -> float:
        """Of the one model, in percent."""
        if len(self.models) > 1:
            raise TreelensError("several models were judged: each of `models` has its accuracy")
        return self.models[0].accuracy

    def _rows_to_save(self) -> pd.DataFrame:
        if "region" not in self.regions:
            return self.frame
        return self.frame.merge(
            self.regions, "left", ["model", "paradigm", "item"], suffixes=("_file", "")
        )

    def to_json(self) -> dict[str, Any]:
        parts = {
            "models": self.models,
            "differences": [test for test in self.differences if test.group is None],
            "group_differences": [test for test in self.differences if test.group is not None],
            "conditions": self.conditions,
            "condition_differences": self.condition_differences,
            "condition_group_differences": [
                t for t in self._condition_tests if t.group is not None
            ],
            "contrasts": self.contrasts,
        }
        return {name: list(map(asdict, records)) for name, records in parts.items()}  # type: ignore[call-overload]

    def _draw(self) -> "Figure":
        from treelens.analyses.judge.drawing import draw_conditions, draw_groups

        return (
            draw_conditions(self.conditions)
            if self._has_seeds
            else draw_groups(self.models, self._grouping)
        )

    @property
    def _has_seeds(self) -> bool:
        return any(len(condition.models) > 1 for condition in self.conditions)

    @property
    def _grouping(self) -> str:
        return " × ".join(name.removeprefix("file_") for name in self._by) or "Phenomenon"

    def _blocks(self, whole: bool = False) -> list[Block]:
        blocks: list[Block] = [shown.introduction(self.models)]
        if not any(group.pairs for model in self.models for group in model.sets):
            return blocks
        if self._has_seeds:
            blocks += [
                shown.conditions(self.conditions),
                shown.verdicts(self.condition_differences),
            ]
            blocks.append(shown.groups_by_condition(self.models, self._grouping))
        elif len(self.models) > _FEW_MODELS:
            blocks += [
                shown.headlines(self.models),
                shown.against_the_best(self.models, self.differences),
            ]
        else:
            blocks += [
                shown.headlines(self.models),
                *shown.groups(self.models, self._grouping, bool(self._by)),
            ]
            blocks += [shown.predictions(self.models), shown.differences(self.differences)]
            blocks += [shown.verdicts(self.condition_differences), shown.contrasts(self.contrasts)]
            return [*blocks, *(shown.weakest(model, self.frame) for model in self.models)]
        return blocks if whole else [shown.cut_short(block) for block in blocks]

    def _summary(self) -> list[Block]:
        return self._blocks(whole=True)
