"""What a model gives without a parser: attention between words, and reducibility."""

import logging
from collections.abc import Iterable

import numpy as np

from treelens.analyses.reducibility.annotation import annotate
from treelens.analyses.reducibility.run import score_tasks
from treelens.api.trees import Text, Tree, as_tree, as_trees
from treelens.conventions import Floats
from treelens.defaults import (
    REDUCIBILITY_LAYERS,
)
from treelens.models.source import ModelArgument, ModelSource
from treelens.options.declaring import with_keywords
from treelens.options.models import Loading
from treelens.options.trees import ReducibilityOptions
from treelens.signals.deletions import Task, allows_phrases, phrase_spans, word_spans
from treelens.signals.word_attention import widen
from treelens.store.features import features
from treelens.treebank.withheld import require_words

log = logging.getLogger(__name__)


@with_keywords
def attention(
    sentence: Text,
    model: ModelArgument,
    *,
    loading: Loading,
) -> Floats:
    """(layers, heads, words, words): row `i` is where word `i` attends, and sums to 1.

    In a hybrid model, a layer that has no attention is all NaN.
    """
    tree = as_tree(sentence)
    require_words([tree])
    with ModelSource(model, loading).open() as loaded:
        ((_, maps),) = features(loaded, "attention", [tree.words])
    info, n = loaded.info, len(tree)
    by_block = np.full((info.depth, info.heads, n, n), np.nan, np.float32)
    by_block[info.attention_layers] = widen(maps.between).reshape(info.layers, -1, n, n)
    return by_block


@with_keywords
def reducibility(
    sentences: Iterable[Text],
    model: ModelArgument,
    *,
    options: ReducibilityOptions,
    loading: Loading,
) -> list[Tree]:
    """Trees by Algorithm "r" or "d", whose `reducibility` holds each word's score."""

    trees = as_trees(sentences)
    require_words(trees)
    with ModelSource(model, loading).open() as loaded:
        coverage = loaded.tokenizer.measure(tree.words for tree in trees)
        phrases = [
            options.algorithm == "d" and allows_phrases(covered, options.longest_sentence)
            for covered in coverage
        ]
        if options.algorithm == "d" and not all(phrases):
            log.warning(
                "%d of %d sentences are too long for phrase scoring, and get Algorithm R's tree",
                *(phrases.count(False), len(trees)),
            )
        tasks = []
        for tree, has_phrases in zip(trees, phrases, strict=True):
            longer = phrase_spans(len(tree), options.longest_phrase) if has_phrases else ()
            tasks.append(Task(tuple(tree.words), word_spans(len(tree)) + longer))
        last_four = REDUCIBILITY_LAYERS[-loaded.info.depth :]
        layers = last_four if options.layers is None else options.layers
        scores = score_tasks(loaded, tasks, layers)
    return [
        as_tree(
            annotate(
                tree,
                spans,
                options.algorithm,
                reducible_punct=options.reducible_punct,
                exponent=options.exponent,
                windowed=covered.windowed,
                has_phrases=has_phrases,
            )
        )
        for tree, spans, covered, has_phrases in zip(trees, scores, coverage, phrases, strict=True)
    ]
