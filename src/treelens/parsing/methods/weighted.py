"""Weighted heads: fitting them with the decoder that suits the treebank, and loading them."""

from typing import Any

from treelens.models.identity import ModelInfo
from treelens.parsing.arcs import validation as valid
from treelens.parsing.arcs.scorer import ArcScorer, Fitted, Training
from treelens.parsing.decoding.decoders import DECODERS, decode
from treelens.parsing.methods.weighted_fit import FitSettings, fit_weighted
from treelens.parsing.methods.weighted_pull import fit_from_start
from treelens.parsing.methods.weighted_scorer import (
    OFFSET_BINS,
    WORD_FEATURES,
    WeightedScorer,
    Weights,
)
from treelens.treebank.sampling import hold_out

_ENOUGH_TO_HOLD_OUT = 200


def fit(training: Training) -> Fitted:
    """A brief fit on four fifths of the sentences tries each decoder on the rest."""
    if training.start:
        return fit_from_start(training)
    if training.decoder:
        return Fitted(fit_weighted(training), training.decoder)
    kept, held = map(training.of_sentences, hold_out(len(training.sentences)))
    if len(training.sentences) < _ENOUGH_TO_HOLD_OUT or not kept.has_arcs:
        return Fitted(fit_weighted(training), "projective")
    hits = _hits_by_decoder(fit_weighted(kept, FitSettings(epochs=2)), held)
    words = sum(map(len, held.sentences))
    trial = {decoder: round(100 * count / words, 1) for decoder, count in hits.items()}
    return Fitted(fit_weighted(training), max(hits, key=hits.__getitem__), {"held_out_uas": trial})


def _hits_by_decoder(scorer: ArcScorer, held: Training) -> dict[str, int]:
    hits = dict.fromkeys(DECODERS, 0)
    for attention, sentence in zip(held.features, held.sentences, strict=True):
        scores = scorer.score(attention).scores
        for decoder in DECODERS:
            hits[decoder] += int((decode(scores, decoder) == sentence.heads).sum())
    return hits


def load(content: dict[str, Any], model: ModelInfo) -> WeightedScorer:
    labels, heads = valid.labels(content["labels"]), model.layers * model.heads
    width = len(WORD_FEATURES) * heads + 1
    shapes = {
        "pair": (2, len(labels), heads),
        "word": (2, len(labels), width),
        "offset": (len(labels), OFFSET_BINS),
        "root": (width,),
        "root_bias": (),
    }

    def weights_in(parts: dict[str, Any]) -> Weights:
        return Weights(*(valid.weights(parts[name], name, shape) for name, shape in shapes.items()))

    labelling = weights_in(content["labelling"]) if "labelling" in content else None
    return WeightedScorer(labels, weights_in(content), labelling)
