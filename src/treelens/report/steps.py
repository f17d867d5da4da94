"""Writing the scores, and each table and figure."""

import textwrap
from importlib import import_module

from treelens.files import write_text
from treelens.plan.contents import all_items
from treelens.plan.job import Job
from treelens.report.findings import findings_of, warnings_of
from treelens.report.latex import to_latex
from treelens.report.readable import for_reading
from treelens.report.run_data import RunData
from treelens.report.table import to_html, to_markdown, to_tsv
from treelens.scores.frame import write_scores


def collect_scores(job: Job) -> None:
    run = RunData(job.params.settings, job.input)
    write_scores(job.output.table, run.frame)
    every = [findings_of(analysis.name, run) for analysis in run.layout.analyses]
    root = run.layout.root
    lines = [
        *(f"{block}\n" for findings in every for block in findings.summary()),
        *(textwrap.fill(text, 100) for text in warnings_of(run)),
        f"Open {root}/report.html. Every score is in {root}/scores.tsv.",
        f"Tables are in {root}/tables/, figures in {root}/figures/, trees in {root}/trees/.",
    ]
    write_text(job.output.summary, "\n".join(lines) + "\n")


def render_item(job: Job) -> None:
    analysis, item = all_items()[job.wildcards.item]
    run = findings_of(analysis.name, RunData(job.params.settings, job.input))
    build, warnings = getattr(import_module(item.module), item.name), warnings_of(run)
    if item.is_table:
        caption = f"{item.heading} {item.caption_in(run.layout)}"
        table = build(run)._replace(caption=caption, warnings=warnings)
        in_words = table._replace(warnings=warnings_of(run, in_words=True))
        readable = for_reading(in_words, run.language_name)
        texts = (
            to_tsv(table),
            to_markdown(table),
            to_latex(readable, item.name),
            to_html(readable),
        )
        for path, text in zip(job.output, texts, strict=True):
            write_text(path, text)
        return
    from treelens.report import style  # tables need no matplotlib

    style.use_style()
    figure = build(run)
    if warnings:
        style.add_footnote(figure, " ".join(warnings_of(run, in_words=True)))
    for path in job.output:
        style.save_figure(figure, path)
