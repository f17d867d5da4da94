"""judge_pairs"""

from treelens.analyses.judge.study import judge_pairs
from treelens.plan.job import running

with running(snakemake) as job:  # type: ignore[name-defined]
    job.write_rows("judge", judge_pairs(job))
