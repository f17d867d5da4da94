"""Finding the root with a few heads."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from treelens.conventions import Floats
from treelens.models.identity import ModelInfo
from treelens.parsing.arcs.validation import one_of
from treelens.signals.word_attention import LONG_SENTENCE, WordAttention, widen

# What a head can say of one word: it draws the first special token's attention, or the other
# words'; it gives its own to special tokens, or withholds it from them.
CUES = ("from_first", "from_words", "to_special", "to_words")
_FLOOR = 0.001
ROOT_HEADS = 12


class RootHead(NamedTuple):
    head: int
    cue: str


def cue_values(attention: WordAttention, heads: list[int] | slice = slice(None)) -> Floats:
    """(cues, heads, words): the log of each cue."""
    from_words = _from_words(attention, heads)
    to_special = widen(attention.to_special[heads])
    cues = [widen(attention.from_first[heads]), from_words, to_special, 1 - to_special]
    return np.log(np.stack(cues).clip(min=0) + _FLOOR)


def _from_words(attention: WordAttention, heads: list[int] | slice) -> Floats:
    numbers = np.arange(len(attention.between))[heads]
    if len(attention) > LONG_SENTENCE and len(numbers) > 1:
        return np.concatenate([_from_words(attention, [head]) for head in numbers])
    between = widen(attention.matrices(heads))
    return (between.sum(1) - between.diagonal(axis1=1, axis2=2)) / len(attention)


def root_scores(attention: WordAttention, ensemble: Sequence[RootHead]) -> Floats:
    values = cue_values(attention, [member.head for member in ensemble])
    return values[[CUES.index(member.cue) for member in ensemble], range(len(ensemble))].sum(0)


def select_root_heads(
    attention: Sequence[WordAttention], roots: Sequence[int], size: int = ROOT_HEADS
) -> tuple[RootHead, ...]:
    """Greedily add the cue that makes the gold roots likeliest; a cue may be added twice."""
    values = np.concatenate([cue_values(sentence) for sentence in attention], axis=2)
    heads = values.shape[1]
    values = values.reshape(len(CUES) * heads, -1)
    starts = np.cumsum([0, *map(len, attention)])[:-1]
    at_roots = values[:, starts + roots].sum(1)
    # Likelihood is smooth, where accuracy on a few hundred roots would tie and overfit.
    sharpness = 0.25
    odds = np.multiply(values, sharpness, dtype=np.float64)
    np.exp(odds, out=odds)
    chosen: list[int] = []
    best = -np.inf
    for _ in range(size):
        so_far = odds[chosen].prod(0)
        totals = np.array([np.add.reduceat(cue_odds * so_far, starts) for cue_odds in odds])
        fit = sharpness * (at_roots + at_roots[chosen].sum()) - np.log(totals).sum(1)
        if fit.max() <= best:
            break
        best = fit.max()
        chosen.append(int(fit.argmax()))
    return tuple(RootHead(row % heads, CUES[row // heads]) for row in chosen)


def roots_to_json(ensemble: Sequence[RootHead], model: ModelInfo) -> list[Any]:
    return [[*model.locate(head), cue] for head, cue in ensemble]


def roots_from_json(entries: list[Any], model: ModelInfo) -> tuple[RootHead, ...]:
    return tuple(
        RootHead(model.index(layer, head), one_of(cue, "cue", CUES)) for layer, head, cue in entries
    )
