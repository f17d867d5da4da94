"""The attention of the position control."""

from functools import lru_cache

import numpy as np

from treelens.models.position import ABSOLUTE, DECAYS, OFFSETS
from treelens.signals.word_attention import WordAttention


@lru_cache(maxsize=128)
def positional_attention(words: int, causal: bool = False) -> WordAttention:
    """Heads that peak at an offset, fade with distance, or peak at either end of the sentence.

    With `causal` they are masked as a decoder's are: no word sees a later one, nor knows the
    length.
    """
    positions = np.arange(words)
    offsets = positions[None, :] - positions[:, None]
    logits = [-2.0 * abs(offsets - offset) for offset in OFFSETS]
    for decay in DECAYS:
        logits += [-abs(offsets) / decay - 8.0 * (side * offsets < 0) for side in (-1, 0, 1)]
    logits += [np.tile(-2.0 * abs(positions - place % words), (words, 1)) for place in ABSOLUTE]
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
