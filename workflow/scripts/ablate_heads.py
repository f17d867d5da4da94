"""ablate_heads"""

from treelens.analyses.ablation.study import ablate_heads
from treelens.plan.job import running

with running(snakemake) as job:  # type: ignore[name-defined]
    job.write_rows("ablation", ablate_heads(job))
