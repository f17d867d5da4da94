"""make_pairs"""

from treelens.analyses.pairs.study import make_pairs
from treelens.plan.job import running

with running(snakemake) as job:  # type: ignore[name-defined]
    job.write_rows("pairs", make_pairs(job))
