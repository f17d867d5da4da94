from pathlib import Path

from treelens.jobs.reducibility import evaluate_reducibility
from treelens.jobs.runner import job

with job(snakemake):
    files, pair = snakemake.input, dict(snakemake.wildcards.items())
    trees = {Path(path).stem: path for path in snakemake.output.trees}
    evaluate_reducibility(
        files.treebank,
        files.words,
        files.phrases,
        snakemake.params.settings,
        pair,
        trees,
        snakemake.output.scores,
    )
