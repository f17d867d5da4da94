"""Storing one shard of a treebank's signal, from a model or from the position control."""

import logging
import time

from treelens.signals.features import store_signal
from treelens.signals.identity import ModelSpec
from treelens.signals.position import position_model, positional_attention
from treelens.signals.store import write_store
from treelens.signals.word_attention import Coverage
from treelens.treebank.reader import read_treebank

log = logging.getLogger(__name__)


def read_shard(treebank: str, shard: int, shards: int) -> list[list[str]]:
    """The words of the `shard`-th consecutive part, counted from 1."""
    sentences = read_treebank(treebank)
    start, stop = (len(sentences) * edge // shards for edge in (shard - 1, shard))
    return [sentence.words for sentence in sentences[start:stop]]


def extract_shard(spec: ModelSpec, signal: str, sentences: list[list[str]], target: str) -> None:
    from treelens.signals.model import load_model  # the position control runs without torch

    model = load_model(spec)
    start = time.process_time()
    store_signal(signal, model, sentences, [target])
    log.info("on %s; CPU seconds in the model: %.1f", model.device, time.process_time() - start)


def write_positional_shard(sentences: list[list[str]], causal: bool, target: str) -> None:
    coverage = [Coverage(len(words), len(words), 0, False) for words in sentences]
    attention = enumerate(positional_attention(len(words), causal) for words in sentences)
    write_store(target, position_model(causal), sentences, coverage, attention)
