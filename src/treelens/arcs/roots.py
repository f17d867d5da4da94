"""Finding the root with a few heads."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from treelens.conventions import Floats
from treelens.signals.identity import ModelInfo
from treelens.signals.word_attention import WordAttention, widen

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
    between = widen(attention.matrices(heads))
    from_words = (between.sum(1) - between.diagonal(axis1=1, axis2=2)) / len(attention)
    to_special = widen(attention.to_special[heads])
    cues = [widen(attention.from_first[heads]), from_words, to_special, 1 - to_special]
    return np.log(np.stack(cues).clip(min=0) + _FLOOR)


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
    odds = np.exp(sharpness * values.astype(np.float64))
    chosen: list[int] = []
    best = -np.inf
    for _ in range(size):
        totals = np.add.reduceat(odds * odds[chosen].prod(0), starts, axis=1)
        fit = sharpness * (at_roots + at_roots[chosen].sum()) - np.log(totals).sum(1)
        if fit.max() <= best:
            break
        best = fit.max()
        chosen.append(int(fit.argmax()))
    return tuple(RootHead(row % heads, CUES[row // heads]) for row in chosen)


def roots_to_json(ensemble: Sequence[RootHead], model: ModelInfo) -> list[Any]:
    return [[*model.locate(head), cue] for head, cue in ensemble]


def roots_from_json(entries: list[Any], model: ModelInfo) -> tuple[RootHead, ...]:
    return tuple(RootHead(model.index(*place), CUES[CUES.index(cue)]) for *place, cue in entries)
