from treelens.jobs.corpus import open_corpus
from treelens.jobs.decoding import decode_trees
from treelens.jobs.runner import job

with job(snakemake):
    corpus = open_corpus(snakemake.input.treebank, snakemake.input.store)
    decode_trees(
        snakemake.input.parser,
        corpus,
        snakemake.wildcards.decoder,
        snakemake.wildcards.root,
        snakemake.output[0],
    )
