"""Write one table as TSV, Markdown, LaTeX and HTML."""

from treelens.files import write_text
from treelens.plan.contents import all_items
from treelens.plan.job import running
from treelens.report.findings import findings_of, warnings_of
from treelens.report.latex import to_latex
from treelens.report.readable import for_reading, with_names
from treelens.report.run_data import RunData
from treelens.report.table import to_html, to_markdown, to_tsv

with running(snakemake) as job:  # type: ignore[name-defined]
    analysis, item = all_items()[job.wildcards.item]
    run = findings_of(analysis.name, RunData(job.params.settings, job.input))
    caption = f"{item.heading} {item.caption_in(run.layout)}"
    table = item.build(run)._replace(caption=caption, warnings=warnings_of(run))
    readable = for_reading(table, run.language_name)
    write_text(job.output.tsv, to_tsv(with_names(table, run.language_name)))
    write_text(job.output.markdown, to_markdown(with_names(table, run.language_name)))
    write_text(job.output.latex, to_latex([readable], item.name))
    write_text(job.output.html, to_html(readable))
