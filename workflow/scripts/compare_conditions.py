"""Compare the conditions on every measure that the other analyses offer."""

from treelens.analyses.conditions.comparing import condition_rows
from treelens.plan.job import running
from treelens.report.findings import findings_of
from treelens.report.run_data import RunData

with running(snakemake) as job:  # type: ignore[name-defined]
    run = RunData(job.params.settings, job.input)
    every = (findings_of(analysis.name, run) for analysis in run.layout.analyses)
    measures = [measure for findings in every for measure in findings.measures()]
    job.write_rows("conditions", condition_rows(measures, run.grid.conditions))
