"""Score the trees of the probes on hidden states."""

from treelens.plan.job import running
from treelens.scores.rows import Row
from treelens.scores.tree_rows import tree_columns, trial_rows

with running(snakemake) as job:  # type: ignore[name-defined]
    test = job.corpus("test")
    shared = tree_columns(test, job.scheme) | Row(test=job.params.test)
    rows = trial_rows(test, shared, job.params.trials, job.input.parsers, job.input.trees)
    job.write_rows("probes", rows)
