"""The record by which an analysis tells the workflow what it runs and what it reports."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from treelens.plan.language_names import language_name
from treelens.plan.trials import CONTROLS, Pair

if TYPE_CHECKING:
    from treelens.plan.layout import Layout

Files = Callable[["Layout"], list[str]]
# A table's or figure's name, title and caption.
Entry = tuple[str, str, str]


class Need(NamedTuple):
    """What a run must have. If it has `words`, the report names what it leaves out for it."""

    is_met: Callable[["Layout"], Any]
    words: str = ""


class Item(NamedTuple):
    """A table or figure, made by the function of its name in `module`.

    It gets the caveats of all rows among its `inputs`, so those should be what it shows.
    """

    name: str
    title: str
    caption: str
    is_table: bool
    module: str
    inputs: Files
    needs: Sequence[Need]

    @property
    def heading(self) -> str:
        """The title as a caption's first sentence."""
        return self.title if self.title.endswith("?") else f"{self.title}."

    def files(self, root: str) -> list[str]:
        if not self.is_table:
            return [f"{root}/figures/{self.name}.{extension}" for extension in ("png", "pdf")]
        plain = [f"{root}/tables/{self.name}.{extension}" for extension in ("tsv", "md", "tex")]
        return [*plain, f"{root}/fragments/{self.name}.html"]

    def caption_in(self, layout: "Layout") -> str:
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


def _every_pair(layout: "Layout") -> list[Pair]:
    return layout.grid.pairs


def tables(module: str, inputs: Files, *entries: Entry, needs: Sequence[Need] = ()) -> list[Item]:
    return [Item(*entry, True, module, inputs, needs) for entry in entries]


def figures(module: str, inputs: Files, *entries: Entry, needs: Sequence[Need] = ()) -> list[Item]:
    return [Item(*entry, False, module, inputs, needs) for entry in entries]


@dataclass(frozen=True)
class Analysis:
    """
    name: in the config's `analyses`; also its target, and its key in the config if it has one
    package: where its code is
    rules: its Snakemake file
    sections: each one's title in the report, and its tables and figures
    scores: its files of rows, which join scores.tsv
    findings: `module:Class`, a `Findings` with its queries, caveats and sentences
    files: what else a whole run builds for it, and its findings may read
    by_default: whether a config that has no `analyses` runs it
    brings: the analyses that run with it, where they can
    pairs: the languages and models that it runs on
    has_treebank: whether it reads `treebanks` of its settings, and not the languages' usual ones
    roles: or else the roles of the treebanks that it reads, if they are not the usual ones
    settings: a TypedDict of its settings, with the types of `setting_types`
    defaults: their values, unless the packaged config.yaml has them
    complete_study: fills in settings under `papers: false`, given those that the user named
    """

    name: str
    package: str
    rules: Path | None
    sections: Mapping[str, Sequence[Item]]
    scores: Files = lambda layout: []
    findings: str = "treelens.report.findings:Findings"
    files: Files = lambda layout: []
    needs: Sequence[Need] = ()
    by_default: Callable[["Layout"], Any] = lambda layout: False
    brings: Sequence[str] = ()
    pairs: Callable[["Layout"], list[Pair]] = _every_pair
    has_treebank: bool = False
    roles: Sequence[str] | None = None
    settings: type | None = None
    defaults: Mapping[str, Any] = field(default_factory=dict)
    complete_study: Callable[[dict[str, Any], dict[str, Any]], None] | None = None

    def roles_in(self, layout: "Layout", language: str) -> Sequence[str]:
        if self.has_treebank:
            return [self.name]
        return layout.roles(language) if self.roles is None else self.roles

    @property
    def items(self) -> list[Item]:
        return [item for section in self.sections.values() for item in section]


def unmet(needs: Sequence[Need], layout: "Layout") -> list[str]:
    return [need.words for need in needs if not need.is_met(layout)]
