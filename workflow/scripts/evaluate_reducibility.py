from treelens.jobs.deletion_trees import evaluate_reducibility
from treelens.jobs.runner import job

with job(snakemake):
    files, pair = snakemake.input, dict(snakemake.wildcards.items())
    evaluate_reducibility(
        files.treebank,
        files.words,
        files.phrases,
        snakemake.params.settings,
        pair,
        snakemake.output.trees,
        snakemake.output.scores,
    )
