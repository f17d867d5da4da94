"""Ablation's settings and paths."""

from pathlib import Path
from typing import Annotated, TypedDict

from treelens.analyses.ablation.paradigms import known_paradigms
from treelens.plan.layout import Layout
from treelens.plan.setting_types import Count, Limit, Names, Text
from treelens.plan.trials import Pair


class Settings(TypedDict):
    language: Text
    models: Names
    relations: Names
    paradigms: Names
    top: Count
    controls: Count
    scoring: Annotated[str, {"enum": ["sentence", "slot"]}]
    pairs: Limit


def pairs(layout: Layout) -> list[Pair]:
    language, models = (layout.settings["ablation"][key] for key in ("language", "models"))
    named = [Pair(language, model) for model in models if language in layout.settings["languages"]]
    return named or [pair for pair in layout.grid.pairs if pair.language == language]


def paradigms(layout: Layout) -> dict[str, str]:
    """By name, the file of a paradigm of BLiMP's, or the user's file."""
    return {
        Path(given).name.split(".")[0]: (
            f"{layout.root}/pairs/{given}.jsonl" if given in known_paradigms() else given
        )
        for given in layout.settings["ablation"]["paradigms"]
    }


def scores(layout: Layout) -> list[str]:
    names = paradigms(layout)
    return [layout.scores(*pair, f"ablation-{name}") for pair in pairs(layout) for name in names]
