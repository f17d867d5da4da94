"""Fit and score trees from each layer alone."""

from treelens.analyses.probes.layers import score_layers
from treelens.plan.job import running

with running(snakemake) as job:  # type: ignore[name-defined]
    selection, test = job.corpus("selection").first(job.params.size), job.corpus("test")
    rows = score_layers(selection, test, job.scheme, job.params.probe, job.params.size)
    job.write_rows("probes", rows)
