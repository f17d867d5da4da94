"""Store one shard of a treebank's attention, states or other signal."""

import time

from treelens.plan.job import log, running
from treelens.plan.job_model import load_job_model
from treelens.store.features import store_signal

with running(snakemake) as job:  # type: ignore[name-defined]
    model = load_job_model(job, random_seed=0 if job.params.untrained else None)
    start = time.process_time()
    store_signal(model, job.params.signal, job.words_of_shard(), job.output)
    log.info("on %s; CPU seconds in the model: %.1f", model.device, time.process_time() - start)
