"""Scoring one shard of deletions."""

import logging
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from treelens.analyses.reducibility.run import score_tasks
from treelens.defaults import REDUCIBILITY_LAYERS
from treelens.errors import TreelensError
from treelens.signals.deletions import (
    Task,
    allows_phrases,
    count_pieces,
    phrase_spans,
    resolve_layers,
    share_out,
    word_spans,
)
from treelens.store.span_store import SpanScores
from treelens.treebank.reader import read_treebank
from treelens.treebank.sentence import words_digest

if TYPE_CHECKING:
    from treelens.models.model import Model

log = logging.getLogger(__name__)


def score_shard(
    model: "Model", treebank: str, kind: str, shard: int, settings: Mapping[str, Any]
) -> SpanScores:
    """`kind` is words or phrases, which are scored apart so that no span is scored twice."""
    sentences = [sentence.words for sentence in read_treebank(treebank)]
    tokenizer = model.tokenizer
    layers = resolve_layers(
        settings["layers"] or REDUCIBILITY_LAYERS[-model.info.depth :],
        model.info.depth,
        model.info.name,
    )
    passing = [
        number
        for number, words in enumerate(sentences)
        if settings["filter"] == "none" or tokenizer.in_vocabulary(words)
    ]
    if not passing:
        raise TreelensError(f"no sentence of {treebank} passes the filter: set `filter: none`")
    chosen = passing[: settings["sentences"]]
    coverage = tokenizer.measure(sentences)
    if kind == "words":
        spans = [word_spans(len(sentences[n])) for n in chosen]
    else:
        chosen = [n for n in chosen if allows_phrases(coverage[n], settings["longest_sentence"])]
        spans = [phrase_spans(len(sentences[n]), settings["longest_phrase"]) for n in chosen]
    tasks = [Task(tuple(sentences[n]), wanted) for n, wanted in zip(chosen, spans, strict=True)]
    costs = [count_pieces(task, tokenizer) for task in tasks]
    mine = share_out(tasks, costs, settings["shards"])[shard - 1]
    log.info(
        "%d of %d sentences pass the filter; the %s of %d are %s pieces, in %d shards",
        *(len(passing), len(sentences), kind, len(chosen), f"{sum(costs):,}", settings["shards"]),
    )
    start = time.process_time()
    scores = score_tasks(model, [tasks[i] for i in mine], layers)
    log.info("on %s; CPU seconds in the model: %.1f", model.device, time.process_time() - start)
    by_sentence = {chosen[i]: by_span for i, by_span in zip(mine, scores, strict=True)}
    windowed = sorted(n for n in by_sentence if coverage[n].windowed)
    return SpanScores(model.info, layers, words_digest(sentences), windowed, by_sentence)
