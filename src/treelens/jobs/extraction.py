"""Running a model for its attention."""

import logging
import time

from treelens.files import read_json
from treelens.jobs.shards import read_shard
from treelens.signals.attention import extract_attention, measure_coverage
from treelens.signals.identity import ModelSpec
from treelens.signals.model import load_model
from treelens.signals.store import write_store

log = logging.getLogger(__name__)


def extract_shard(
    model_file: str, untrained: bool, treebank: str, shard: int, shards: int, target: str
) -> None:
    words = read_shard(treebank, shard, shards)
    model = load_model(
        ModelSpec(**read_json(model_file) | {"random_seed": 0 if untrained else None})
    )
    start = time.process_time()
    coverage = measure_coverage(model, words)
    write_store(target, model.info, words, coverage, extract_attention(model, words))
    log.info("on %s; CPU seconds in the model: %.1f", model.device, time.process_time() - start)
