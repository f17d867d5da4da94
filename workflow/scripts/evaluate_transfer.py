from treelens.jobs.corpus import open_corpus
from treelens.jobs.evaluation import evaluate_transfer
from treelens.jobs.runner import job

with job(snakemake):
    corpus = open_corpus(snakemake.input.treebank, snakemake.input.store)
    parsers = dict(zip(snakemake.params.sources, snakemake.input.parsers, strict=True))
    evaluate_transfer(corpus, parsers, dict(snakemake.wildcards.items()), snakemake.output[0])
