"""Weighted heads: a supervised linear probe over the attention of all heads.

The score of (dependent, parent, label) is a weighted sum of the log attention between the two
words in both directions, of each word's own features, and of a bias for their offset.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np

from treelens.arcs.roots import cue_values
from treelens.arcs.scorer import ArcScores, Reading
from treelens.conventions import Floats, Ints
from treelens.signals.identity import ModelInfo
from treelens.signals.word_attention import LOG_ATTENTION, WordAttention, widen
from treelens.treebank.labels import DIRECTIONS

WORD_FEATURES = (
    *("from_first", "from_words", "to_special", "to_itself"),
    *("to_next", "to_previous", "from_next", "from_previous"),
)
_OFFSET_EDGES = np.array([-20, -12, -8, *range(-6, 8), 9, 13, 21])
OFFSET_BINS = len(_OFFSET_EDGES) + 1
DECIMALS = 4


@lru_cache(maxsize=128)
def offset_bins(words: int) -> Ints:
    positions = np.arange(words)
    return np.searchsorted(_OFFSET_EDGES, positions[None] - positions[:, None], side="right")


def pair_features(attention: WordAttention) -> Floats:
    return widen(attention.between, LOG_ATTENTION)


def word_features(attention: WordAttention, logs: Floats) -> Floats:
    """(WORD_FEATURES × heads + 1, words). The last row is the word's place in the sentence."""
    heads, n, _ = logs.shape
    features = np.full((len(WORD_FEATURES), heads, n), LOG_ATTENTION[0])
    features[:3] = cue_values(attention)[:3]
    features[3] = logs.diagonal(0, 1, 2)
    features[4, :, :-1] = features[7, :, 1:] = logs.diagonal(1, 1, 2)
    features[5, :, 1:] = features[6, :, :-1] = logs.diagonal(-1, 1, 2)
    return np.vstack([features.reshape(-1, n), np.arange(n, dtype=np.float32) / n])


class Weights(NamedTuple):
    """
    pair: (2, labels, heads), for d2p and p2d
    word: (2, labels, word features), for the dependent and the parent
    offset: (labels, OFFSET_BINS)
    root: (word features,), with root_bias
    """

    pair: Floats
    word: Floats
    offset: Floats
    root: Floats
    root_bias: Floats

    def predict(self, logs: Floats, features: Floats) -> tuple[Floats, Floats]:
        """log P(parent | dependent), a score matrix; and P(label | arc), one for each label."""
        heads, n, _ = logs.shape
        pair = (self.pair.reshape(-1, heads) @ logs.reshape(heads, -1)).reshape(2, -1, n, n)
        word = self.word @ features
        labelled = pair[0]
        labelled += pair[1].transpose(0, 2, 1)
        labelled += self.offset[:, offset_bins(n)]
        labelled += word[0, :, :, None]
        labelled += word[1, :, None, :]
        top = labelled.max(0)
        labelled -= top
        # Clipped, since denormal numbers slow the products that follow many times over.
        np.exp(np.maximum(labelled, -30, out=labelled), out=labelled)
        total = labelled.sum(0)
        labelled /= total
        scores = top + np.log(total)
        np.fill_diagonal(scores, self.root @ features + self.root_bias)
        scores -= scores.max(1, keepdims=True)
        scores -= np.log(np.exp(scores).sum(1, keepdims=True))
        return scores, labelled


@dataclass(frozen=True, eq=False)
class WeightedScorer:
    labels: tuple[str, ...]
    weights: Weights

    def score(self, attention: WordAttention) -> ArcScores:
        logs = pair_features(attention)
        scores, labelled = self.weights.predict(logs, word_features(attention, logs))
        return ArcScores(scores, labelled.argmax(0), self.labels, normalised=True)

    def heads(self) -> set[int]:
        return set(range(self.weights.pair.shape[2]))

    def parameters(self) -> int:
        return sum(part.size for part in self.weights)

    def carriers(self, label: str, count: int) -> list[tuple[Reading, float]]:
        """The readings with the largest weights for a label."""
        return _ranked(self.weights.pair[:, self.labels.index(label)])[:count]

    def behind(
        self, attention: WordAttention, dependent: int, parent: int, label: str
    ) -> list[Reading]:
        both = np.stack([attention.between[:, dependent], attention.between[:, :, dependent]])
        rows = widen(both, LOG_ATTENTION)
        weights = self.weights.pair[:, self.labels.index(label)].clip(min=0)
        return [reading for reading, _ in _ranked(weights * (rows[..., parent] - rows.mean(2)))]

    def to_json(self, model: ModelInfo) -> dict[str, Any]:
        parts = self.weights._asdict().items()
        return {"labels": self.labels} | {
            name: part.astype(np.float64).round(DECIMALS).tolist() for name, part in parts
        }

    @classmethod
    def from_json(cls, content: dict[str, Any], model: ModelInfo) -> Self:
        weights = Weights(*(np.array(content[name], np.float32) for name in Weights._fields))
        labels, heads = len(content["labels"]), model.layers * model.heads
        width = len(WORD_FEATURES) * heads + 1
        shapes = [(2, labels, heads), (2, labels, width), (labels, OFFSET_BINS), (width,), ()]
        if [part.shape for part in weights] != shapes:
            raise ValueError("its weights do not fit its model")
        if not all(np.isfinite(part).all() for part in weights):
            raise ValueError("a weight is not a number")
        return cls(tuple(content["labels"]), weights)


def _ranked(values: Floats, keep: int = 16) -> list[tuple[Reading, float]]:
    heads = values.shape[1]
    order = np.argsort(-values.ravel(), kind="stable")[:keep].tolist()
    return [(Reading(i % heads, DIRECTIONS[i // heads]), float(values.flat[i])) for i in order]
