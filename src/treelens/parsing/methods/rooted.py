"""The paper's ensembles, with heads of their own for the root, decoded projectively."""

from dataclasses import replace
from typing import Any, cast

from treelens.models.identity import ModelInfo
from treelens.parsing.arcs import validation as valid
from treelens.parsing.arcs.roots import select_root_heads
from treelens.parsing.arcs.scorer import Fitted, Training
from treelens.parsing.methods import ensembles
from treelens.parsing.methods.ensembles import EnsembleScorer


def fit(training: Training) -> Fitted:
    fitted = ensembles.fit(training)
    root_heads = select_root_heads(training.features, training.roots)
    scorer = replace(cast(EnsembleScorer, fitted.scorer), root_heads=root_heads)
    return Fitted(scorer, "projective", fitted.about)


def load(content: dict[str, Any], model: ModelInfo) -> EnsembleScorer:
    valid.filled(content["root_heads"], "root heads")
    return ensembles.load(content, model)
