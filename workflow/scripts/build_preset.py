from treelens.jobs.presets import build_preset
from treelens.jobs.runner import job

with job(snakemake):
    files = snakemake.input
    build_preset(
        files.parser,
        files.texts,
        files.selections,
        files.evaluations,
        files.scores,
        snakemake.params.rows,
        snakemake.output[0],
    )
