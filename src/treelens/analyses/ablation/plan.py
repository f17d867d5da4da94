"""Ablation's settings and paths."""

from collections import Counter
from pathlib import Path
from typing import Annotated, TypedDict

from treelens.analyses.judge.suites import known_paradigms
from treelens.errors import TreelensError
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
    scoring: Annotated[str, {"enum": ["sentence", "word", "slot"]}]
    replacement: Annotated[str, {"enum": ["zero", "mean"]}]
    pairs: Limit


def pairs(layout: Layout) -> list[Pair]:
    language, models = (layout.settings["ablation"][key] for key in ("language", "models"))
    named = [Pair(language, model) for model in models if language in layout.settings["languages"]]
    return named or [pair for pair in layout.grid.pairs if pair.language == language]


def paradigms(layout: Layout) -> dict[str, str]:
    """By name, the file of a paradigm of BLiMP's, or the user's file."""
    listed = layout.settings["ablation"]["paradigms"]
    files = [layout.paradigm(p) if p in known_paradigms() else p for p in listed]
    candidates = list(map(_names_for, listed))
    counts = Counter(name for names in candidates for name in set(names))
    names = [next((name for name in names if counts[name] == 1), names[-1]) for names in candidates]
    if len(set(names)) < len(names):
        raise TreelensError("config: two of ablation.paradigms have the same name: rename one")
    return dict(zip(names, files, strict=True))


def _names_for(given: str) -> list[str]:
    """From the shortest to the fullest; a paradigm takes the first that no other could."""
    path = Path(given)
    folders = [part for part in path.parent.parts if part not in ("/", "..")]
    longer = ["-".join([*folders[-depth:], path.stem]) for depth in range(1, len(folders) + 1)]
    return [path.name.split(".")[0], path.stem, *longer, "-".join([*folders, path.name])]


def scores(layout: Layout) -> list[str]:
    names = paradigms(layout)
    return [layout.scores(*pair, f"ablation-{name}") for pair in pairs(layout) for name in names]
