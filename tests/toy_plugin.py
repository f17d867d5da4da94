"""A signal and a method from outside the package: a word hangs on the next, or on a long one."""

from dataclasses import dataclass

import numpy as np

from treelens.parsing.arcs.scorer import ArcScores, Fitted
from treelens.registry import Method, Signal, register


def count_pieces(model, sentences, layers):
    for number, words in enumerate(sentences):
        yield number, np.array([len(pieces) for pieces in model.tokenizer.encode(words)], float)


@dataclass
class Scorer:
    label: str

    def score(self, pieces):
        places = np.arange(len(pieces))
        scores = 0.1 * pieces - abs(places[:, None] + 1 - places)
        return ArcScores(scores, np.zeros(scores.shape, int), [self.label])

    def parameters(self):
        return 1

    def to_json(self, model):
        return {"label": self.label}


def fit(training):
    assert [len(pieces) for pieces in training.features] == list(map(len, training.sentences))
    return Fitted(Scorer(training.sentences[0].labels[0]), "projective")


def load(content, model):
    return Scorer(content["label"])


register(Signal("pieces", "toy_plugin:count_pieces"))
register(
    Method(
        "toy",
        signal="pieces",
        trees="original",
        finds_root=True,
        has_ensemble_size=False,
        fit="toy_plugin:fit",
        load="toy_plugin:load",
    )
)
