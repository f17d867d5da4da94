from treelens.jobs.position import write_positional_shard
from treelens.jobs.runner import job

with job(snakemake):
    write_positional_shard(
        snakemake.input[0],
        int(snakemake.wildcards.shard),
        int(snakemake.wildcards.shards),
        snakemake.output[0],
    )
