"""The settings and paths of judging in a study."""

from pathlib import Path
from typing import Annotated, TypedDict

from treelens.analyses.judge.suites import paradigms_named
from treelens.errors import TreelensError
from treelens.plan.checkpoints import checkpoint_key
from treelens.plan.layout import Layout
from treelens.plan.setting_types import Limit, Names
from treelens.plan.settings import model_key
from treelens.plan.trials import Pair

# The suite of a language's own pairs, and the name of a suite's total.
AGREEMENT, ALL = "agreement", "all"


class Settings(TypedDict):
    pairs: Limit
    scoring: Annotated[str, {"enum": ["auto", "sentence", "word", "slot"]}]
    pll: Annotated[str, {"enum": ["word", "original"]}]
    suites: Names


def suites(layout: Layout) -> dict[str, list[str]]:
    """The files of each of `judge.suites`, by a name that can stand in a path."""
    from treelens.analyses.judge.paradigms import files_named  # slow to import

    found: dict[str, list[str]] = {}
    for given in layout.settings["judge"]["suites"]:
        if Path(given).expanduser().exists():
            files = list(map(str, files_named(given)))
        else:
            files = list(map(layout.paradigm, paradigms_named(given)))
        if not files:
            raise TreelensError(
                f"config: judge.suites has {given}, which is no suite and holds no pairs"
            )
        found[model_key(Path(given).stem, [AGREEMENT, *found])] = files
    return found


def judged(layout: Layout) -> list[tuple[Pair, str]]:
    """Each language's agreement pairs; and each suite once a model, under its first language."""
    grid = layout.grid
    firsts = {pair.model: pair for pair in reversed(grid.pairs)}
    names = list(suites(layout)) if layout.settings["judge"]["suites"] else []
    by_suite = [(pair, name) for pair in grid.pairs if firsts[pair.model] == pair for name in names]
    return [*((pair, AGREEMENT) for pair in grid.pairs), *by_suite]


def items_file(layout: Layout, pair: Pair, suite: str) -> str:
    return f"{layout.root}/judgements/{pair.language}/{pair.model}/{suite}.tsv"


def final_scores(layout: Layout) -> list[str]:
    return [layout.scores(*pair, f"judge-{suite}") for pair, suite in judged(layout)]


def checkpoint_scores(layout: Layout) -> list[str]:
    return [
        layout.scores(pair.language, checkpoint_key(pair.model, step), f"judge-{suite}")
        for pair, suite in judged(layout)
        for step in layout.series(pair.model)
    ]


def scores_and_items(layout: Layout) -> list[str]:
    return [*final_scores(layout), *(items_file(layout, *each) for each in judged(layout))]
