"""Write report.html, with the config as it ran and the references that it cites."""

from treelens.files import write_text
from treelens.plan.job import running
from treelens.report.page import render_report
from treelens.report.run_data import RunData

with running(snakemake) as job:  # type: ignore[name-defined]
    report = render_report(RunData(job.params.settings, job.input), job.input.scores)
    write_text(job.output.page, report.page)
    write_text(job.output.config, report.config)
    write_text(job.output.references, report.references)
