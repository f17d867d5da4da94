"""A stand-in model whose heads know only where the words stand: the control for position alone."""

from functools import lru_cache

import numpy as np

from treelens.models.identity import ModelInfo
from treelens.signals.word_attention import WordAttention

_OFFSETS = [offset for offset in range(-8, 9) if offset]
_DECAYS = (1.0, 2.0, 4.0, 8.0)
_ABSOLUTE = (0, 1, -2, -1)


def position_model(causal: bool) -> ModelInfo:
    name = "position-causal" if causal else "position"
    heads = len(_OFFSETS) + 3 * len(_DECAYS) + len(_ABSOLUTE)
    return ModelInfo(name, revision=None, fingerprint=name, layers=1, heads=heads, causal=causal)


@lru_cache(maxsize=128)
def positional_attention(words: int, causal: bool = False) -> WordAttention:
    """Heads that peak at an offset, fade with distance, or peak at either end of the sentence.

    With `causal` they are masked as a decoder's are: no word sees a later one, nor knows the
    length.
    """
    positions = np.arange(words)
    offsets = positions[None, :] - positions[:, None]
    logits = [-2.0 * abs(offsets - offset) for offset in _OFFSETS]
    for decay in _DECAYS:
        logits += [-abs(offsets) / decay - 8.0 * (side * offsets < 0) for side in (-1, 0, 1)]
    logits += [np.tile(-2.0 * abs(positions - place % words), (words, 1)) for place in _ABSOLUTE]
    stacked = np.stack(logits)
    if causal:
        # The sentence's last two words are out of sight, so these peak at the last two in sight.
        stacked[-2:] = [-2.0 * abs(offsets + 1), -2.0 * abs(offsets)]
        stacked[:, offsets > 0] = -np.inf
        stacked -= stacked.max(-1, keepdims=True)
    weights = np.exp(stacked)
    between = (weights / weights.sum(-1, keepdims=True)).astype(np.float16)
    nothing = np.zeros(between.shape[:2], np.float16)
    return WordAttention(between, nothing, nothing if causal else between[:, 0], causal)
