"""What a model gives without a parser: attention between words, and reducibility."""

import logging
from collections.abc import Iterable, Sequence

import numpy as np

from treelens.analyses.reducibility.annotation import CAUSAL_WARNING, annotate
from treelens.analyses.reducibility.run import run
from treelens.api.arguments import checked
from treelens.api.trees import Text, Tree, as_tree, as_trees
from treelens.conventions import Floats
from treelens.defaults import (
    DEVICE,
    PHRASE_SENTENCE_WORDS,
    PRECISION,
    REDUCIBILITY_EXPONENT,
    REDUCIBILITY_LAYERS,
    START,
)
from treelens.errors import TreelensError
from treelens.models.source import ModelArgument, ModelSource
from treelens.signals.deletions import Task, allows_phrases, phrase_spans, word_spans
from treelens.signals.word_attention import widen
from treelens.store.features import features
from treelens.treebank.withheld import require_words

log = logging.getLogger(__name__)


@checked
def attention(
    sentence: Text,
    model: ModelArgument,
    *,
    revision: str | None = None,
    trust_remote_code: bool = False,
    precision: str = PRECISION,
    device: str = DEVICE,
    start: str = START,
    cache: bool | None = None,
) -> Floats:
    """(layers, heads, words, words): row `i` is where word `i` attends, and sums to 1.

    In a hybrid model, a layer that has no attention is all NaN.
    """
    tree = as_tree(sentence)
    require_words([tree])
    with ModelSource(
        model, revision, trust_remote_code, precision, device, cache, start
    ).open() as loaded:
        ((_, found),) = features(loaded, "attention", [tree.words])
    info, n = loaded.info, len(tree)
    by_block = np.full((info.depth, info.heads, n, n), np.nan, np.float32)
    by_block[info.attention_layers] = widen(found.between).reshape(info.layers, -1, n, n)
    return by_block


@checked
def reducibility(
    sentences: Iterable[Text],
    model: ModelArgument,
    *,
    algorithm: str = "r",
    reducible_punct: bool = False,
    layers: Sequence[int] | None = None,
    exponent: float = REDUCIBILITY_EXPONENT,
    longest_phrase: int | None = None,
    longest_sentence: int = PHRASE_SENTENCE_WORDS,
    revision: str | None = None,
    trust_remote_code: bool = False,
    precision: str = PRECISION,
    device: str = DEVICE,
    start: str = START,
    cache: bool | None = None,
) -> list[Tree]:
    """Trees by Algorithm "r" or "d", whose `reducibility` holds each word's score.

    `layers` is by default the last four. Under "d", a sentence of more than `longest_sentence`
    words, or one beyond the model's window, gets the tree of "r", and a comment says so.
    """
    if algorithm not in ("r", "d"):
        raise TreelensError(f"unknown algorithm {algorithm!r}: use r or d")
    if not 0 <= exponent <= 10:
        raise TreelensError(f"the exponent must be between 0 and 10, not {exponent}")
    trees = as_trees(sentences)
    require_words(trees)
    with ModelSource(
        model, revision, trust_remote_code, precision, device, cache, start
    ).open() as loaded:
        if loaded.info.causal:
            log.warning("%s is causal: %s", loaded.info.name, CAUSAL_WARNING)
        coverage = loaded.tokenizer.measure(tree.words for tree in trees)
        phrases = [
            algorithm == "d" and allows_phrases(covered, longest_sentence) for covered in coverage
        ]
        if algorithm == "d" and not all(phrases):
            log.warning(
                "%d of %d sentences are too long for phrase scoring, and get Algorithm R's tree",
                *(phrases.count(False), len(trees)),
            )
        tasks = []
        for tree, has_phrases in zip(trees, phrases, strict=True):
            longer = phrase_spans(len(tree), longest_phrase) if has_phrases else ()
            tasks.append(Task(tuple(tree.words), word_spans(len(tree)) + longer))
        layers = REDUCIBILITY_LAYERS[-loaded.info.depth :] if layers is None else layers
        scores = run(loaded, tasks, layers)
    return [
        as_tree(
            annotate(
                tree,
                spans,
                algorithm,
                reducible_punct=reducible_punct,
                exponent=exponent,
                windowed=covered.windowed,
                has_phrases=has_phrases,
                causal=loaded.info.causal,
            )
        )
        for tree, spans, covered, has_phrases in zip(trees, scores, coverage, phrases, strict=True)
    ]
