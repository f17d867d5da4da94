from treelens.jobs.corpus import open_corpus
from treelens.jobs.evaluation import evaluate_trees
from treelens.jobs.runner import job

with job(snakemake):
    files, params = snakemake.input, snakemake.params
    corpus, pair = open_corpus(files.treebank, files.store), dict(snakemake.wildcards.items())
    evaluate_trees(
        corpus,
        files.selection,
        params.runs,
        files.parsers,
        files.trees,
        pair,
        params.with_chains,
        snakemake.output[0],
    )
