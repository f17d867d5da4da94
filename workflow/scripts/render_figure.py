"""Draw one figure as PNG and PDF."""

from treelens.plan.contents import all_items
from treelens.plan.job import running
from treelens.report.findings import findings_of, warnings_of
from treelens.report.run_data import RunData
from treelens.report.style import add_footnote, save_figure, use_style

with running(snakemake) as job:  # type: ignore[name-defined]
    analysis, item = all_items()[job.wildcards.item]
    run = findings_of(analysis.name, RunData(job.params.settings, job.input))
    use_style()
    figure = item.build(run)
    if warnings := warnings_of(run):
        add_footnote(figure, " ".join(warnings))
    for path in job.output:
        save_figure(figure, path)
