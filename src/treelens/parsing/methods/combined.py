"""Weighted heads and the bilinear probe together: their log-probabilities are added."""

from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from treelens.conventions import Floats
from treelens.models.identity import ModelInfo
from treelens.parsing.arcs.scorer import ArcScores, Fitted, Reading, Training
from treelens.parsing.methods import bilinear, weighted
from treelens.parsing.methods.bilinear import BilinearScorer
from treelens.parsing.methods.state_fitting import log_softmax
from treelens.parsing.methods.weighted_fit import fit_weighted
from treelens.parsing.methods.weighted_scorer import WeightedScorer
from treelens.signals.word_attention import WordAttention
from treelens.store.lazy import part_of

Features = tuple[WordAttention, Floats]


@dataclass(frozen=True, eq=False)
class CombinedScorer:
    on_attention: WeightedScorer
    on_states: BilinearScorer

    def score(self, features: Features) -> ArcScores:
        attention, states = features
        parts = list(self.on_attention.weights.predict_in_parts(attention))
        scores, by_label = self.on_states.predict(states)
        scores += np.concatenate([arcs for arcs, _ in parts])
        by_label += np.log(np.concatenate([labelled for _, labelled in parts], axis=1))
        labels = self.on_states.labels
        return ArcScores(log_softmax(scores, 1), by_label.argmax(0), labels, normalised=True)

    def heads(self) -> set[int]:
        return self.on_attention.heads()

    def behind(self, features: Features, dependent: int, parent: int, label: str) -> list[Reading]:
        return self.on_attention.behind(features[0], dependent, parent, label)

    def parameters(self) -> int:
        return self.on_attention.parameters() + self.on_states.parameters()

    def to_json(self, model: ModelInfo) -> dict[str, Any]:
        return {
            "weighted": self.on_attention.to_json(model),
            "bilinear": self.on_states.to_json(model),
        }


def fit(training: Training) -> Fitted:
    attention, states = (
        replace(training, features=part_of(training.features, place)) for place in (0, 1)
    )
    on_states = bilinear.fit(states)
    scorer = CombinedScorer(fit_weighted(attention), cast(BilinearScorer, on_states.scorer))
    return Fitted(scorer, "projective", on_states.about)


def load(content: dict[str, Any], model: ModelInfo) -> CombinedScorer:
    scorer = CombinedScorer(
        weighted.load(content["weighted"], model), bilinear.load(content["bilinear"], model)
    )
    if scorer.on_attention.labels != scorer.on_states.labels:
        raise ValueError("its two parts have different labels")
    return scorer
