"""A stand-in model whose heads know only where the words stand: the control for position alone."""

import numpy as np

from treelens.signals.identity import ModelInfo
from treelens.signals.word_attention import WordAttention

_OFFSETS = [offset for offset in range(-8, 9) if offset]
_DECAYS = (1.0, 2.0, 4.0, 8.0)
_ABSOLUTE = (0, 1, -2, -1)
POSITION_MODEL = ModelInfo(
    name="position",
    revision=None,
    fingerprint="position",
    layers=1,
    heads=len(_OFFSETS) + 3 * len(_DECAYS) + len(_ABSOLUTE),
    causal=False,
)


def positional_attention(words: int) -> WordAttention:
    """Heads that peak at an offset, fade with distance, or peak at either end of the sentence."""
    positions = np.arange(words)
    offsets = positions[None, :] - positions[:, None]
    logits = [-2.0 * abs(offsets - offset) for offset in _OFFSETS]
    for decay in _DECAYS:
        logits += [-abs(offsets) / decay - 8.0 * (side * offsets < 0) for side in (-1, 0, 1)]
    logits += [np.tile(-2.0 * abs(positions - place % words), (words, 1)) for place in _ABSOLUTE]
    weights = np.exp(np.stack(logits))
    between = (weights / weights.sum(-1, keepdims=True)).astype(np.float16)
    return WordAttention(between, np.zeros(between.shape[:2], np.float16), between[:, 0])
