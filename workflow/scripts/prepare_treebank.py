from treelens.jobs.runner import job
from treelens.jobs.treebanks import prepare_treebank

with job(snakemake):
    prepare_treebank(
        snakemake.input,
        snakemake.params.sources,
        snakemake.params.limit,
        snakemake.params.scheme,
        snakemake.output.treebank,
        snakemake.output.provenance,
    )
