"""trace_heads"""

from treelens.analyses.trace.study import trace_heads
from treelens.plan.job import running

with running(snakemake) as job:  # type: ignore[name-defined]
    job.write_rows("trace", trace_heads(job))
