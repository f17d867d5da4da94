from treelens.jobs.fetch import fetch_model
from treelens.jobs.runner import job

with job(snakemake):
    fetch_model(snakemake.params.model, snakemake.output[0])
