"""The paper's ensembles, with heads of their own for the root, decoded projectively."""

from dataclasses import replace
from typing import Any, cast

from treelens.arcs import validation as valid
from treelens.arcs.roots import select_root_heads
from treelens.arcs.scorer import Fitted, Training
from treelens.methods import ensembles
from treelens.methods.ensembles import EnsembleScorer
from treelens.signals.identity import ModelInfo


def fit(training: Training) -> Fitted:
    fitted = ensembles.fit(training)
    root_heads = select_root_heads(training.features, training.roots)
    scorer = replace(cast(EnsembleScorer, fitted.scorer), root_heads=root_heads)
    return Fitted(scorer, "projective", fitted.about)


def load(content: dict[str, Any], model: ModelInfo) -> EnsembleScorer:
    valid.filled(content["root_heads"], "root heads")
    return ensembles.load(content, model)
