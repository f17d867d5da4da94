"""Storing one shard of a treebank's signal, from a model or from the position control."""

import logging
import time
from typing import TYPE_CHECKING, cast

from treelens.models.position import PositionControl, position_model
from treelens.plan.job import Job
from treelens.plan.job_model import load_job_model
from treelens.store.features import store_signal
from treelens.treebank.reader import read_treebank

if TYPE_CHECKING:
    from treelens.models.model import Model

log = logging.getLogger(__name__)


def extract_signal(job: Job) -> None:
    model = load_job_model(job, random_seed=0 if job.params.untrained else None)
    start = time.process_time()
    store_signal(model, job.params.signal, _words_of_shard(job), job.output)
    log.info("on %s; CPU seconds in the model: %.1f", model.device, time.process_time() - start)


def write_positional_attention(job: Job) -> None:
    control = cast("Model", PositionControl(position_model(job.params.causal)))
    store_signal(control, "attention", _words_of_shard(job), job.output)


def _words_of_shard(job: Job) -> list[list[str]]:
    """Shards are consecutive parts, counted from 1."""
    sentences = read_treebank(job.input.treebank)
    shard, shards = int(job.wildcards.shard), int(job.wildcards.shards)
    start, stop = (len(sentences) * edge // shards for edge in (shard - 1, shard))
    return [sentence.words for sentence in sentences[start:stop]]
