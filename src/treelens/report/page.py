"""report.html: the answer, every table and figure, and what they were made from, in one file."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from markupsafe import Markup

from treelens.plan.catalogue import SECTIONS, Item, caption_of, files_of, why_left_out
from treelens.plan.layout import Layout
from treelens.report import provenance
from treelens.report.answer import answer
from treelens.report.caveats import caveats
from treelens.report.head_grid import head_grid
from treelens.report.methods_text import bibtex, methods_paragraph
from treelens.report.run_data import RunData
from treelens.report.templating import render_template

_FORMATS = {".tsv": "TSV", ".md": "Markdown", ".tex": "LaTeX", ".png": "PNG", ".pdf": "PDF"}


def report_page(run: RunData, shown: Sequence[str]) -> str:
    grid, layout = run.grid, run.layout
    paragraphs = answer(run)
    warnings = caveats(run.rows_read)
    sections = {
        title: [_shown(item, layout) for item in items if item.name in shown]
        for title, items in SECTIONS.items()
    }
    reasons = [
        (item.title, why_left_out(item, layout)) for own in SECTIONS.values() for item in own
    ]
    treebanks = provenance.treebanks_used(layout)
    files = [file["file"] for treebank in treebanks for file in treebank["files"]]
    return render_template(
        "report.html",
        is_papers=grid.is_papers,
        answer=paragraphs,
        warnings=warnings,
        head_grid=head_grid(run),
        sections={title: own for title, own in sections.items() if own},
        left_out=[(title, why) for title, why in reasons if why],
        languages_not_run=[c for c in layout.settings["languages"] if c not in grid.languages],
        uses_sample=any(file.startswith("resources/sample/") for file in files),
        methods=methods_paragraph(run),
        bibtex=bibtex(run, methods=grid.is_papers),
        models=provenance.models_used(layout),
        treebanks=treebanks,
        versions=provenance.versions(),
        config=provenance.config_text(layout),
    )


def _shown(item: Item, layout: Layout) -> dict[str, Any]:
    paths = [Path(path) for path in files_of(item, layout.root)]
    links = {
        _FORMATS[p.suffix]: p.relative_to(layout.root).as_posix()
        for p in paths
        if p.suffix in _FORMATS
    }
    shown = {
        "name": item.name,
        "title": item.title,
        "links": links,
        "caption": caption_of(item, layout.grid),
    }
    if item.is_table:
        return shown | {"table": Markup(paths[-1].read_text(encoding="utf-8"))}
    return shown | {"picture": base64.b64encode(paths[0].read_bytes()).decode()}
