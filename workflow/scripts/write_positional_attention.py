from treelens.jobs.extraction import read_shard, write_positional_shard
from treelens.jobs.runner import job

with job(snakemake):
    wildcards = snakemake.wildcards
    sentences = read_shard(snakemake.input[0], int(wildcards.shard), int(wildcards.shards))
    write_positional_shard(sentences, snakemake.params.causal, snakemake.output[0])
