from treelens.jobs.rendering import render_table
from treelens.jobs.runner import job

with job(snakemake):
    render_table(
        snakemake.wildcards.item, snakemake.params.settings, snakemake.input, list(snakemake.output)
    )
