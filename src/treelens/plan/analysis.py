"""The record by which an analysis tells the workflow what it runs and what it reports."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from treelens.home import PACKAGE
from treelens.options.declaring import Options
from treelens.plan.language_names import language_name
from treelens.plan.layout import Layout
from treelens.plan.trials import CONTROLS, Setup
from treelens.registry import ADDED_ANALYSES, load_plugins

Files = Callable[[Layout], list[str]]
# A table's or figure's name, title and caption.
Entry = tuple[str, str, str]


class Need(NamedTuple):
    """What a run must have. If it has `words`, the report names what it leaves out for it."""

    is_met: Callable[[Layout], Any]
    words: str = ""


class Item(NamedTuple):
    """A table or figure, made by the function of its name in `module`.

    It gets the caveats of all rows among its `inputs`, so those should be what it shows.
    `reads` names other analyses, whose scores are inputs too where they run.
    """

    name: str
    title: str
    caption: str
    is_table: bool
    module: str
    inputs: Files
    needs: Sequence[Need] = ()
    reads: Sequence[str] = ()

    @property
    def heading(self) -> str:
        """The title as a caption's first sentence."""
        return self.title if self.title.endswith("?") else f"{self.title}."

    def files(self, root: str) -> list[str]:
        if not self.is_table:
            return [
                f"{root}/figures/{self.name}.{extension}" for extension in ("png", "pdf", "txt")
            ]
        plain = [f"{root}/tables/{self.name}.{extension}" for extension in ("tsv", "md", "tex")]
        return [*plain, f"{root}/fragments/{self.name}.html"]

    def caption_in(self, layout: Layout) -> str:
        """`{focus}` names the first language and model, and `{controls}` those that ran."""
        language, model = layout.grid.focus
        controls = [CONTROLS[name] for name in layout.settings["controls"]]
        described = (
            f"As controls, the same method runs {' and '.join(controls)}." if controls else ""
        )
        caption = self.caption.replace(
            "{focus}", f"{language_name(layout.settings, language)} with {model}"
        )
        return " ".join(caption.replace("{controls}", described).split())

    def build(self, findings: Any) -> Any:
        return getattr(import_module(self.module), self.name)(findings)


def _every_setup(layout: Layout) -> list[Setup]:
    return layout.grid.setups


def tables(module: str, inputs: Files, *entries: Entry, **conditions: Any) -> list[Item]:
    return [Item(*entry, True, module, inputs, **conditions) for entry in entries]


def figures(module: str, inputs: Files, *entries: Entry, **conditions: Any) -> list[Item]:
    return [Item(*entry, False, module, inputs, **conditions) for entry in entries]


@dataclass(frozen=True)
class Analysis:
    """
    name: in the config's `analyses`; also its target, and its key in the config if it has one
    sections: each one's title in the report, and its tables and figures
    scores: its files of rows, which join scores.tsv
    findings: `module:Class`, a `Findings` with its queries, caveats and sentences
    rules: a plugin's Snakemake file; those of the package are in workflow/rules
    order: its place in the report; plugins come last
    question: what it answers at the top of the report, if anything
    files: what else a whole run builds for it, and its findings may read
    by_default: whether a config that has no `analyses` runs it
    brings: the analyses that run with it, where they can
    setups: the languages and models that it runs on
    has_treebank: whether it reads `treebanks` of its settings, and not the languages' usual ones
    roles: or else the roles of the treebanks that it reads, if they are not the usual ones
    settings: the `Options` that its key in the config takes
    complete_study: fills in settings under `papers: false`, given those that the user named
    """

    name: str
    sections: Mapping[str, Sequence[Item]]
    scores: Files = lambda layout: []
    findings: str = "treelens.report.findings:Findings"
    rules: Path | None = None
    order: float = math.inf
    question: str = ""
    files: Files = lambda layout: []
    needs: Sequence[Need] = ()
    by_default: Callable[[Layout], Any] = lambda layout: False
    brings: Sequence[str] = ()
    setups: Callable[[Layout], list[Setup]] = _every_setup
    has_treebank: bool = False
    roles: Sequence[str] | None = None
    settings: type[Options] | None = None
    complete_study: Callable[[dict[str, Any], dict[str, Any]], None] | None = None

    def roles_in(self, layout: Layout, language: str) -> Sequence[str]:
        if self.has_treebank:
            return [self.name]
        return layout.roles(language) if self.roles is None else self.roles

    @property
    def items(self) -> list[Item]:
        return [item for section in self.sections.values() for item in section]


def unmet(needs: Sequence[Need], layout: Layout) -> list[str]:
    return [need.words for need in needs if not need.is_met(layout)]


def all_analyses() -> dict[str, Analysis]:
    """Every analysis by its name, in the order of the report."""
    load_plugins()
    records = sorted([*_built_in(), *ADDED_ANALYSES], key=lambda record: record.order)
    return {record.name: record for record in records}


@cache
def _built_in() -> list[Analysis]:
    folders = sorted(path.parent.name for path in PACKAGE.glob("analyses/*/record.py"))
    return [resolve_name(f"treelens.analyses.{name}.record:ANALYSIS") for name in folders]
