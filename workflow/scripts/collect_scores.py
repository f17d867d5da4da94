"""Join every row of scores into scores.tsv, and write the summary for the terminal."""

import textwrap

from treelens.files import write_text
from treelens.plan.job import running
from treelens.report.findings import findings_of, warnings_of
from treelens.report.run_data import RunData
from treelens.scores.frame import write_scores

with running(snakemake) as job:  # type: ignore[name-defined]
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
