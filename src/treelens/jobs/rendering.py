"""Writing one table or figure of the catalogue."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from treelens.files import write_text
from treelens.plan.catalogue import ITEMS, caption_of
from treelens.plan.settings import Settings
from treelens.report.caveats import caveats
from treelens.report.run_data import RunData
from treelens.report.table import to_html, to_latex, to_markdown, to_tsv


def _build(name: str, run: RunData) -> Any:
    return getattr(import_module(f"treelens.report.{ITEMS[name].module}"), name)(run)


def render_table(name: str, settings: Settings, files: Sequence[str], paths: Sequence[str]) -> None:
    """`paths` are those of the TSV, the Markdown, the LaTeX and the report's HTML."""
    run = RunData(settings, files)
    table = _build(name, run)
    caption = f"{ITEMS[name].title}. {caption_of(ITEMS[name], run.grid)}"
    table = table._replace(caption=caption, warnings=[*table.warnings, *caveats(run.rows_read)])
    for path, convert in zip(paths, (to_tsv, to_markdown, to_latex, to_html), strict=True):
        write_text(path, convert(table))


def render_figure(
    name: str, settings: Settings, files: Sequence[str], paths: Sequence[str]
) -> None:
    from treelens.report.figures import style  # tables need no matplotlib

    style.use_style()
    run = RunData(settings, files)
    figure = _build(name, run)
    if warnings := caveats(run.rows_read):
        style.add_footnote(figure, " ".join(warnings))
    for path in paths:
        style.save_figure(figure, path)
