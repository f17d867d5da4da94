from treelens.jobs.collection import render_report

from treelens.jobs.runner import job

with job(snakemake):
    render_report(snakemake.params.settings, snakemake.output.page, snakemake.output.config)
