from treelens.jobs.rendering import render_figure
from treelens.jobs.runner import job

with job(snakemake):
    render_figure(
        snakemake.wildcards.item, snakemake.params.settings, snakemake.input, list(snakemake.output)
    )
