from treelens.jobs.corpus import open_corpus
from treelens.jobs.runner import job
from treelens.jobs.selection import map_heads

with job(snakemake):
    map_heads(open_corpus(snakemake.input.treebank, snakemake.input.store), snakemake.output[0])
