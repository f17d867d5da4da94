"""report.html: the answer, every table and figure, and what they were made from, in one file."""

import base64
from pathlib import Path
from typing import Any

from markupsafe import Markup

from treelens.files import write_text
from treelens.plan import contents
from treelens.plan.analysis import Item
from treelens.plan.job import Job
from treelens.plan.layout import Layout
from treelens.report import provenance
from treelens.report.findings import findings_of, warnings_of
from treelens.report.methods_text import bibtex, methods_paragraph
from treelens.report.run_data import RunData
from treelens.report.templating import render_template

_FORMATS = {".tsv": "TSV", ".md": "Markdown", ".tex": "LaTeX", ".png": "PNG", ".pdf": "PDF"}


def render_report(job: Job) -> None:
    run = RunData(job.params.settings, job.input)
    grid, layout = run.grid, run.layout
    every = [findings_of(analysis.name, run) for analysis in layout.analyses]
    statements = [statement for findings in every for statement in findings.methods()]
    sections: dict[str, list[dict[str, Any]]] = {}
    for analysis in layout.analyses:
        for title, items in analysis.sections.items():
            for item in contents.shown(items, layout):
                sections.setdefault(title, []).append(_shown(item, layout))
    treebanks = provenance.treebanks_used(layout)
    files = [file["file"] for treebank in treebanks for file in treebank["files"]]
    config, references = provenance.config_text(layout), bibtex(statements)
    page = render_template(
        "report.html",
        is_papers=grid.is_papers,
        answer=[paragraph for findings in every for paragraph in findings.answer()],
        warnings=warnings_of(run),
        panels=[panel for findings in every for panel in findings.panels()],
        sections=sections,
        left_out=list(contents.left_out(layout)),
        languages_not_run=[c for c in layout.settings["languages"] if c not in grid.languages],
        uses_sample=any(file.startswith("resources/sample/") for file in files),
        methods=methods_paragraph(layout, statements),
        bibtex=references,
        models=provenance.models_used(layout),
        treebanks=treebanks,
        versions=provenance.versions(),
        config=config,
    )
    write_text(job.output.page, page)
    write_text(job.output.config, config)
    write_text(job.output.references, references)


def _shown(item: Item, layout: Layout) -> dict[str, Any]:
    paths = [Path(path) for path in item.files(layout.root)]
    links = {
        _FORMATS[p.suffix]: p.relative_to(layout.root).as_posix()
        for p in paths
        if p.suffix in _FORMATS
    }
    shown = {
        "name": item.name,
        "title": item.title,
        "links": links,
        "caption": item.caption_in(layout),
    }
    if item.is_table:
        return shown | {"table": Markup(paths[-1].read_text(encoding="utf-8"))}
    return shown | {"picture": base64.b64encode(paths[0].read_bytes()).decode()}
