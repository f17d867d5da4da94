"""Score a model's trees, and beside them the chains of neighbours."""

from treelens.plan.job import running
from treelens.plan.trials import is_control
from treelens.scores.rows import Row
from treelens.scores.tree_rows import chain_rows, tree_columns, trial_rows

with running(snakemake) as job:  # type: ignore[name-defined]
    test = job.corpus("test")
    shared = tree_columns(test, job.scheme) | Row(test=job.params.test)
    rows = [] if is_control(job.wildcards.model) else list(chain_rows(test.sentences, shared))
    rows += trial_rows(test, shared, job.params.trials, job.input.parsers, job.input.trees)
    job.write_rows("trees", rows)
