from treelens.jobs.extraction import extract_shard
from treelens.jobs.runner import job

with job(snakemake):
    shard, shards = int(snakemake.wildcards.shard), int(snakemake.wildcards.shards)
    extract_shard(
        snakemake.input.model,
        snakemake.params.untrained,
        snakemake.input.treebank,
        shard,
        shards,
        snakemake.output[0],
    )
