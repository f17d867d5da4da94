"""The settings and paths of judging in a study."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Literal, NamedTuple

from treelens.errors import TreelensError
from treelens.grammar.suites import paradigms_named
from treelens.options.declaring import Count, Number, declare
from treelens.options.grammar import JudgeOptions, Scoring
from treelens.plan.checkpoints import checkpoint_key
from treelens.plan.layout import Layout
from treelens.plan.trials import Setup, model_key

# The test on a language's own pairs, and the name of a suite's total.
AGREEMENT, ALL = "agreement", "all"
ATTRACTORS = "attractors"
HARDER_TESTS = {ATTRACTORS: "grafted attractors", "nonce": "senseless words"}
OWN_TESTS = (AGREEMENT, *HARDER_TESTS)


@dataclass(frozen=True, kw_only=True)
class JudgeSettings(JudgeOptions):
    scoring: Literal["auto", Scoring] = declare("auto", "auto chooses by the model and the pairs.")  # type: ignore[assignment]
    pairs: Count | None = declare(400, "The sample of each phenomenon.")
    order_pairs: Number | None = declare(20, "The sample for word order.")
    row_pairs: Number = declare(30, "A rare kind or a hard group is filled up to so many pairs.")
    attraction_items: Number | None = declare(60, "The sample of items with grafts.")
    nonce_items: Number | None = declare(100, "The sample of items with senseless words.")
    suites: list[str] = declare([], "Published suites, their paradigms, or files of pairs.")

    def items_of(self, test: str) -> int | None:
        return self.attraction_items if test == ATTRACTORS else self.nonce_items

    def options_for(self, test: str, is_causal: bool) -> JudgeOptions:
        """The command's options for a sample that has been drawn."""
        options = {each.name: getattr(self, each.name) for each in fields(JudgeOptions)}
        if self.scoring == "auto":
            options["scoring"] = "word" if test in OWN_TESTS and not is_causal else "sentence"
        options["pairs"] = None
        return JudgeOptions(**options)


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
        files_by_suite[model_key(Path(given).stem, [*OWN_TESTS, *files_by_suite])] = files
    return files_by_suite


class Sitting(NamedTuple):
    """One model, or one of its checkpoints, on one test: `OWN_TESTS` or a suite."""

    setup: Setup
    test: str
    step: int | None = None

    @property
    def key(self) -> str:
        model = self.setup.model
        return model if self.step is None else checkpoint_key(model, self.step)


def sittings(layout: Layout) -> list[Sitting]:
    """Each language's own tests; and each suite once a model, under its first language."""
    grid, settings = layout.grid, JudgeSettings(**layout.settings["judge"])
    tests = [AGREEMENT, *(test for test in HARDER_TESTS if settings.items_of(test) != 0)]
    firsts = {setup.model: setup for setup in reversed(grid.setups)}
    names = list(suites(layout)) if settings.suites else []
    return [
        *(Sitting(setup, test) for test in tests for setup in grid.setups),
        *(Sitting(s, name) for s in grid.setups if firsts[s.model] == s for name in names),
    ]


def checkpoint_sittings(layout: Layout) -> list[Sitting]:
    return [
        sitting._replace(step=step)
        for sitting in sittings(layout)
        if sitting.test not in HARDER_TESTS
        for step in layout.series(sitting.setup.model)
    ]


def items_file(layout: Layout, sitting: Sitting) -> str:
    return f"{layout.root}/judgements/{sitting.setup.language}/{sitting.key}/{sitting.test}.tsv"


def result_file(layout: Layout, sitting: Sitting) -> str:
    return items_file(layout, sitting).removesuffix("tsv") + "json"


def scores_file(layout: Layout, sitting: Sitting) -> str:
    return layout.scores(sitting.setup.language, sitting.key, f"judge-{sitting.test}")


def every_score(layout: Layout) -> list[str]:
    every = [*sittings(layout), *checkpoint_sittings(layout)]
    return [scores_file(layout, sitting) for sitting in every]


def _files(layout: Layout, chosen: Iterable[Sitting]) -> list[str]:
    """A table gets the caveats of the rows that it reads, so it reads only those that it shows."""
    return [path(layout, sitting) for sitting in chosen for path in (scores_file, result_file)]


def of_own_pairs(layout: Layout) -> list[str]:
    return _files(layout, (each for each in sittings(layout) if each.test == AGREEMENT))


def of_harder_tests(layout: Layout) -> list[str]:
    return _files(layout, (each for each in sittings(layout) if each.test in HARDER_TESTS))


def of_suites(layout: Layout) -> list[str]:
    return _files(layout, (each for each in sittings(layout) if each.test not in OWN_TESTS))


def of_final_models(layout: Layout) -> list[str]:
    return _files(layout, sittings(layout))


def of_checkpoints(layout: Layout) -> list[str]:
    return _files(layout, checkpoint_sittings(layout))


def every_result(layout: Layout) -> list[str]:
    return [*of_final_models(layout), *of_checkpoints(layout)]


def compares_models(layout: Layout) -> bool:
    """Whether some language has several models that are not seeds of conditions."""
    return len(layout.grid.setups) > len(layout.grid.languages) and not layout.grid.has_seeds
