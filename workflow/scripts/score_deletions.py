"""Score one shard of the deletions of words, or of phrases."""

from treelens.analyses.reducibility.shards import score_shard
from treelens.plan.job import running
from treelens.plan.job_model import load_job_model
from treelens.store.span_store import write_span_scores

with running(snakemake) as job:  # type: ignore[name-defined]
    model, kind, shard = load_job_model(job), job.wildcards.kind, int(job.wildcards.shard)
    scores = score_shard(model, job.input.treebank, kind, shard, job.params.settings)
    write_span_scores(job.output[0], scores)
