# How many threads, how much memory and how much time a job asks for.

import math
import os

from treelens.machine import has_gpu, usable_cpus


def one_cpu(wildcards):
    """Snakemake trusts --cores, so a job claims enough of them to stand for one real CPU."""
    if workflow.non_local_exec or workflow.remote_exec:
        return 1
    return math.ceil(workflow.cores / usable_cpus())


def model_cpus(wildcards):
    """On a CPU, a model runs alone: its threads wait for each other if one is interrupted."""
    if workflow.non_local_exec or workflow.remote_exec:
        return 4
    return one_cpu(wildcards) if has_gpu() else workflow.cores


def scaled(base, per_input_mb):
    """A resource that grows with the input, and with each retry."""
    return lambda wildcards, input, attempt: attempt * int(
        base + per_input_mb * sum(os.path.getsize(p) for p in input if os.path.isfile(p)) / 1e6
    )


def drop_default_rate_limit():
    """Under a rate limit, Snakemake 9.27 leaves a timer ticking for every finished job.

    A few hundred take a quarter of a CPU from the models, and the default limit is never reached.
    """
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None
