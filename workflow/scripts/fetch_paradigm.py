"""Download one paradigm of a published suite."""

from treelens.grammar.suites import fetch_paradigm
from treelens.plan.job import running

with running(snakemake) as job:  # type: ignore[name-defined]
    fetch_paradigm(job.wildcards.paradigm, job.output[0])
