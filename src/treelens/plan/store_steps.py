"""Storing one shard of a treebank's signal, from a model or from the position control."""

import logging
import time

from treelens.models.pieces import Coverage
from treelens.plan.job import Job
from treelens.plan.job_model import load_job_model
from treelens.signals.position import position_model, positional_attention
from treelens.store.attention_store import write_store
from treelens.store.features import store_signal
from treelens.treebank.reader import read_treebank

log = logging.getLogger(__name__)


def extract_signal(job: Job) -> None:
    model = load_job_model(job, random_seed=0 if job.params.untrained else None)
    start = time.process_time()
    store_signal(model, job.params.signal, _words_of_shard(job), job.output)
    log.info("on %s; CPU seconds in the model: %.1f", model.device, time.process_time() - start)


def write_positional_attention(job: Job) -> None:
    sentences, causal = _words_of_shard(job), job.params.causal
    coverage = [Coverage(len(words), len(words), 0, False) for words in sentences]
    attention = enumerate(positional_attention(len(words), causal) for words in sentences)
    write_store(job.output[0], position_model(causal), sentences, coverage, attention)


def _words_of_shard(job: Job) -> list[list[str]]:
    """Shards are consecutive parts, counted from 1."""
    sentences = read_treebank(job.input.treebank)
    shard, shards = int(job.wildcards.shard), int(job.wildcards.shards)
    start, stop = (len(sentences) * edge // shards for edge in (shard - 1, shard))
    return [sentence.words for sentence in sentences[start:stop]]
