from treelens.jobs.collection import collect_scores
from treelens.jobs.runner import job

with job(snakemake):
    collect_scores(
        snakemake.params.settings, snakemake.input, snakemake.output.table, snakemake.output.summary
    )
