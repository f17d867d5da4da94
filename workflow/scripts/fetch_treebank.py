from treelens.jobs.fetch import fetch_treebank
from treelens.jobs.runner import job

with job(snakemake):
    origin = snakemake.resources
    fetch_treebank(
        snakemake.wildcards.file,
        origin.base_url,
        origin.local_copy,
        snakemake.params.checksum,
        snakemake.output[0],
    )
