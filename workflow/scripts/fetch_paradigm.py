from treelens.jobs.runner import job
from treelens.plan.paradigms import fetch_paradigm

with job(snakemake):
    fetch_paradigm(snakemake.wildcards.paradigm, snakemake.output[0])
