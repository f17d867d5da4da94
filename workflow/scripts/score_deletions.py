from treelens.jobs.deletion import score_shard
from treelens.jobs.runner import job

with job(snakemake, announce=True):
    kind, shard = snakemake.wildcards.kind, int(snakemake.wildcards.shard)
    score_shard(
        snakemake.input.model,
        snakemake.input.treebank,
        kind,
        shard,
        snakemake.params.settings,
        snakemake.output[0],
    )
