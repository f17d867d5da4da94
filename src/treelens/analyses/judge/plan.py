"""The settings and paths of judging in a study."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from treelens.errors import TreelensError
from treelens.grammar.suites import paradigms_named
from treelens.options.declaring import Count, declare
from treelens.options.grammar import JudgeOptions, Scoring
from treelens.plan.checkpoints import checkpoint_key
from treelens.plan.layout import Layout
from treelens.plan.trials import Setup, model_key

# The suite of a language's own pairs, and the name of a suite's total.
AGREEMENT, ALL = "agreement", "all"


@dataclass(frozen=True, kw_only=True)
class JudgeSettings(JudgeOptions):
    scoring: Literal["auto", Scoring] = declare("auto", "auto chooses by the model and the pairs.")  # type: ignore[assignment]
    order_pairs: Count | None = declare(16, "The sample for word order, of all its kinds.")
    suites: list[str] = declare([], "Published suites, their paradigms, or files of pairs.")


def suites(layout: Layout) -> dict[str, list[str]]:
    """The files of each of `judge.suites`, by a name that can stand in a path."""
    from treelens.grammar.sources import files_named  # slow to import

    files_by_suite: dict[str, list[str]] = {}
    for given in layout.settings["judge"]["suites"]:
        if Path(given).expanduser().exists():
            files = list(map(str, files_named(given)))
        else:
            files = list(map(layout.paradigm, paradigms_named(given)))
        if not files:
            raise TreelensError(
                f"config: judge.suites has {given}, which is no suite and holds no pairs"
            )
        files_by_suite[model_key(Path(given).stem, [AGREEMENT, *files_by_suite])] = files
    return files_by_suite


def judged(layout: Layout) -> list[tuple[Setup, str]]:
    """Each language's agreement pairs; and each suite once a model, under its first language."""
    grid = layout.grid
    firsts = {setup.model: setup for setup in reversed(grid.setups)}
    names = list(suites(layout)) if layout.settings["judge"]["suites"] else []
    by_suite = [
        (setup, name) for setup in grid.setups if firsts[setup.model] == setup for name in names
    ]
    return [*((setup, AGREEMENT) for setup in grid.setups), *by_suite]


def items_file(layout: Layout, setup: Setup, suite: str) -> str:
    return f"{layout.root}/judgements/{setup.language}/{setup.model}/{suite}.tsv"


def summary_file(layout: Layout, setup: Setup, suite: str) -> str:
    return items_file(layout, setup, suite).removesuffix("tsv") + "json"


def final_scores(layout: Layout) -> list[str]:
    return [layout.scores(*setup, f"judge-{suite}") for setup, suite in judged(layout)]


def checkpoint_scores(layout: Layout) -> list[str]:
    return [
        layout.scores(setup.language, checkpoint_key(setup.model, step), f"judge-{suite}")
        for setup, suite in judged(layout)
        for step in layout.series(setup.model)
    ]


def scores_and_items(layout: Layout) -> list[str]:
    return [*of_own_pairs(layout), *of_suites(layout)]


def _results(layout: Layout, own: bool) -> list[str]:
    """A table gets the caveats of the rows that it reads, so it reads only those that it shows."""
    return [
        path
        for setup, suite in judged(layout)
        if (suite == AGREEMENT) == own
        for path in (
            layout.scores(*setup, f"judge-{suite}"),
            items_file(layout, setup, suite),
            summary_file(layout, setup, suite),
        )
    ]


def of_own_pairs(layout: Layout) -> list[str]:
    return _results(layout, own=True)


def of_suites(layout: Layout) -> list[str]:
    return _results(layout, own=False)


def compares_models(layout: Layout) -> bool:
    """Whether some language has several models that are not seeds of conditions."""
    return len(layout.grid.setups) > len(layout.grid.languages) and not layout.grid.has_seeds
