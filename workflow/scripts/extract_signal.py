from treelens.jobs.extraction import extract_shard, read_shard
from treelens.jobs.runner import job
from treelens.signals.identity import ModelSpec

with job(snakemake):
    files, params, wildcards = snakemake.input, snakemake.params, snakemake.wildcards
    spec = ModelSpec.from_file(files.model, snakemake.resources.device, params.untrained)
    sentences = read_shard(files.treebank, int(wildcards.shard), int(wildcards.shards))
    extract_shard(spec, params.signal, sentences, snakemake.output[0])
