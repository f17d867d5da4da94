from treelens.jobs.modification import modify_treebank
from treelens.jobs.runner import job

with job(snakemake):
    modify_treebank(snakemake.input[0], snakemake.output[0])
