"""report.html: every table and figure, and what they were made from, in one offline file."""

import base64
import platform
from importlib import metadata
from pathlib import Path
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markupsafe import Markup

from treelens.files import read_json
from treelens.plan.catalogue import SECTIONS, Item, why_left_out
from treelens.plan.layout import Layout
from treelens.report.templating import render_template

_PACKAGES = (
    *("treelens", "snakemake", "torch", "transformers", "tokenizers", "numpy", "numba"),
    *("conllu", "udapi", "ufal.chu_liu_edmonds", "matplotlib"),
)


def report_page(layout: Layout) -> str:
    grid = layout.grid
    items = [item for own in SECTIONS.values() for item in own]
    sections = {
        title: [_shown(item, layout) for item in own if not why_left_out(item, grid)]
        for title, own in SECTIONS.items()
    }
    treebanks = [
        {"language": language, "role": role, **read_json(layout.treebank(language, role, "json"))}
        for language, role in layout.all_treebanks()
    ]
    files = [file["file"] for treebank in treebanks for file in treebank["files"]]
    return render_template(
        "report.html",
        languages=grid.languages,
        sections={title: own for title, own in sections.items() if own},
        left_out=[(item.title, why) for item in items if (why := why_left_out(item, grid))],
        languages_not_run=[c for c in layout.settings["languages"] if c not in grid.languages],
        uses_sample=any(file.startswith("resources/sample/") for file in files),
        models={key: read_json(layout.model(key)) for key in layout.all_models()},
        treebanks=treebanks,
        versions={"Python": platform.python_version()}
        | {name: _version(name) for name in _PACKAGES},
        config=config_text(layout),
    )


def config_text(layout: Layout) -> str:
    return yaml.safe_dump(
        layout.settings, sort_keys=False, allow_unicode=True, default_flow_style=None
    )


def _shown(item: Item, layout: Layout) -> dict[str, Any]:
    focus = "{} with {}".format(*layout.grid.focus)
    shown: dict[str, Any] = {"name": item.name, "title": item.title}
    shown["caption"] = item.caption.format(focus=focus)
    if item.is_table:
        text = Path(layout.root, "tables", f"{item.name}.md").read_text(encoding="utf-8")
        return shown | {"table": Markup(MarkdownIt("js-default").render(text))}
    picture = Path(layout.root, "figures", f"{item.name}.png").read_bytes()
    return shown | {"picture": base64.b64encode(picture).decode()}


def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return "not installed in the report's environment"
