"""Writing one table or figure of the catalogue."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from treelens.files import write_text
from treelens.plan.catalogue import ITEMS
from treelens.plan.settings import Settings
from treelens.report.run_data import RunData
from treelens.report.table import to_latex, to_markdown, to_tsv


def _build(name: str, settings: Settings, files: Sequence[str]) -> Any:
    module = import_module(f"treelens.report.{ITEMS[name].module}")
    return getattr(module, name)(RunData(settings, files))


def render_table(
    name: str, settings: Settings, files: Sequence[str], tsv: str, markdown: str, latex: str
) -> None:
    table = _build(name, settings, files)
    for path, convert in ((tsv, to_tsv), (markdown, to_markdown), (latex, to_latex)):
        write_text(path, convert(table))


def render_figure(
    name: str, settings: Settings, files: Sequence[str], paths: Sequence[str]
) -> None:
    style = import_module("treelens.report.figures.style")  # tables need no matplotlib
    style.use_style()
    figure = _build(name, settings, files)
    for path in paths:
        style.save_figure(figure, path)
