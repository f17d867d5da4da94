"""What a model gives without a parser: attention between words, and reducibility."""

import logging
from collections.abc import Iterable, Sequence

from treelens.api.models import get_model
from treelens.api.trees import Text, Tree, as_tree, as_trees
from treelens.conventions import Floats
from treelens.defaults import (
    PHRASE_SENTENCE_WORDS,
    PRECISION,
    REDUCIBILITY_EXPONENT,
    REDUCIBILITY_LAYERS,
)
from treelens.errors import TreelensError
from treelens.files import PathLike
from treelens.parsers.reducibility import annotate
from treelens.signals.deletions import Task, phrase_spans, word_spans
from treelens.signals.identity import ModelSpec
from treelens.signals.word_attention import widen

log = logging.getLogger(__name__)


def attention(
    sentence: Text, model: PathLike, *, revision: str | None = None, trust_remote_code: bool = False
) -> Floats:
    """(layers, heads, words, words): row `i` is where word `i` attends, and sums to 1."""
    words = as_tree(sentence).words
    loaded = get_model(ModelSpec(str(model), revision, trust_remote_code))
    from treelens.signals.attention import extract_attention

    ((_, found),) = extract_attention(loaded, [words])
    return widen(found.between).reshape(loaded.info.layers, -1, len(words), len(words))


def reducibility(
    sentences: Iterable[Text],
    model: PathLike,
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
    loaded = get_model(ModelSpec(str(model), revision, trust_remote_code, precision))
    from treelens.signals.reducibility import score_deletions

    fits = [loaded.tokenizer.fits(loaded.tokenizer.encode(tree.words)) for tree in trees]
    phrases = [
        algorithm == "d" and fit and len(t) <= longest_sentence
        for t, fit in zip(trees, fits, strict=True)
    ]
    if algorithm == "d" and not all(phrases):
        log.warning(
            "%d of %d sentences are too long for phrase scoring, and get Algorithm R's tree",
            *(phrases.count(False), len(trees)),
        )
    tasks = [
        Task(
            tuple(t.words),
            word_spans(len(t)) + (phrase_spans(len(t), longest_phrase) if own else ()),
        )
        for t, own in zip(trees, phrases, strict=True)
    ]
    layers = REDUCIBILITY_LAYERS[-loaded.info.layers :] if layers is None else layers
    scored = zip(trees, score_deletions(loaded, tasks, layers), fits, phrases, strict=True)
    return [
        as_tree(
            annotate(
                tree,
                scores,
                algorithm,
                reducible_punct=reducible_punct,
                exponent=exponent,
                windowed=not fit,
                has_phrases=own,
            )
        )
        for tree, scores, fit, own in scored
    ]
