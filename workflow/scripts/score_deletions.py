from treelens.jobs.deletion_shards import score_shard
from treelens.jobs.runner import job
from treelens.signals.identity import ModelSpec

with job(snakemake, announce=True):
    spec = ModelSpec.from_file(snakemake.input.model, snakemake.resources.device)
    kind, shard = snakemake.wildcards.kind, int(snakemake.wildcards.shard)
    score_shard(
        spec, snakemake.input.treebank, kind, shard, snakemake.params.settings, snakemake.output[0]
    )
