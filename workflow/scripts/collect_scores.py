from treelens.files import write_text
from treelens.jobs.runner import job
from treelens.report.run_data import RunData
from treelens.report.summary import summary_text
from treelens.scores.frame import write_frame
from treelens.scores.rows import COLUMNS

with job(snakemake):
    run = RunData(snakemake.params.settings, snakemake.input)
    write_frame(snakemake.output.table, run.frame[list(COLUMNS)])
    write_text(snakemake.output.summary, summary_text(run))
