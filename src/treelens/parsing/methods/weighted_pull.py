"""How far a fit may move from its starting parser, as cross-validation on the new sentences says.

The fit's weights are pulled back along the line to the start's. A pull of 1 stays at the start.
Parents and labels each get their own, since a few sentences often help the one and harm the other.
"""

from collections.abc import Iterator
from typing import cast

import numpy as np

from treelens.conventions import Floats, parent_columns
from treelens.parsing.arcs.scorer import Fitted, Training
from treelens.parsing.decoding.decoders import DECODERS, decode
from treelens.parsing.methods.weighted_fit import fit_weighted
from treelens.parsing.methods.weighted_scorer import DECIMALS, WeightedScorer, Weights
from treelens.parsing.methods.weighted_start import for_labels

PULLS = (1.0, 0.8, 0.6, 0.4, 0.2, 0.0)
_FOLDS = 5
# Folds are run until so many sentences have been held out.
_ENOUGH_HELD_OUT = 100


def fit_from_start(training: Training) -> Fitted:
    start = cast(WeightedScorer, training.start)
    usual = training.start_decoder or "projective"
    # A decoder is a choice with little to go by, so it changes only with many sentences.
    decoders = [usual, *(d for d in DECODERS if d != usual and len(training.sentences) >= 200)]
    parents, labels = np.zeros((len(decoders), len(PULLS))), np.zeros(len(PULLS))
    for kept, held in _folds(training):
        fitted = fit_weighted(kept)
        for place, pull in enumerate(PULLS):
            by_decoder, right_labels = _hits(pulled(start, fitted, pull, pull), held, decoders)
            parents[:, place] += by_decoder
            labels[place] += right_labels
    decoder = int(parents.max(1).argmax())
    pulls = {"parents": _best_pull(parents[decoder]), "labels": _best_pull(labels)}
    moves = any(pull < 1 for pull in pulls.values())
    scorer = pulled(start, fit_weighted(training), *pulls.values()) if moves else start
    return Fitted(scorer, decoders[decoder], {"pull": pulls})


def _folds(training: Training) -> Iterator[tuple[Training, Training]]:
    count, held_out = len(training.sentences), 0
    for fold in range(min(_FOLDS, count)):
        kept = training.of_sentences([n for n in range(count) if n % _FOLDS != fold])
        held = training.of_sentences(range(fold, count, _FOLDS))
        if kept.has_arcs and held_out < _ENOUGH_HELD_OUT:
            held_out += len(held.sentences)
            yield kept, held


def _best_pull(hits: Floats) -> float:
    """Neighbours steady each other's noise, and a tie goes to the stronger pull."""
    steadied = np.convolve(np.pad(hits, 1, mode="edge"), [0.25, 0.5, 0.25], mode="valid")
    best = int(steadied.argmax())
    return PULLS[best] if hits[best] > hits[0] else PULLS[0]


def _hits(scorer: WeightedScorer, held: Training, decoders: list[str]) -> tuple[Floats, int]:
    """Right parents under each decoder, and right labels on the gold arcs."""
    parents, labels = np.zeros(len(decoders)), 0
    for attention, sentence in zip(held.features, held.sentences, strict=True):
        arcs, gold = scorer.score(attention), sentence.heads
        parents += [(decode(arcs.scores, decoder) == gold).sum() for decoder in decoders]
        codes = arcs.labels[range(len(gold)), parent_columns(gold)]
        for code, label, parent in zip(codes, sentence.labels, gold, strict=True):
            labels += bool(parent) and arcs.names[code] == held.scheme.arc_label(label)
    return parents, labels


def pulled(
    start: WeightedScorer, fitted: WeightedScorer, parents: float, labels: float
) -> WeightedScorer:
    """`fitted` has every label of `start`, and may have more."""

    def between(origin: Weights, pull: float) -> Weights:
        known = for_labels(origin, start.labels, fitted.labels, is_frozen=pull == 1)
        parts = (pull * a + (1 - pull) * b for a, b in zip(known, fitted.weights, strict=True))
        return Weights(*(np.asarray(np.asarray(p, float).round(DECIMALS), np.float32) for p in parts))

    for_parents = between(start.weights, parents)
    if parents == labels and start.labelling is None:
        return WeightedScorer(fitted.labels, for_parents)
    return WeightedScorer(fitted.labels, for_parents, between(start.labelling or start.weights, labels))
