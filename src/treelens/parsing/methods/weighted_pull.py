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
    # By held-out sentence and pull: right labels, and then right parents under each decoder.
    hits = np.zeros((0, len(PULLS), 1 + len(decoders)))
    for kept, held in _folds(training):
        fitted = fit_weighted(kept)
        by_pull = [_hits(pulled(start, fitted, pull, pull), held, decoders) for pull in PULLS]
        hits = np.concatenate([hits, np.stack(by_pull, axis=1)])
    decoder = int(hits[:, :, 1:].sum(0).max(0).argmax())
    pulls = {"parents": best_pull(hits[:, :, 1 + decoder]), "labels": best_pull(hits[:, :, 0])}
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


def best_pull(hits: Floats) -> float:
    """The one whose gain over the start, less its standard error, is largest.

    `hits` is (sentences, pulls). So a move that the sentences do not clearly favour is not made.
    """
    gains = hits[:, 1:] - hits[:, :1]
    safe_gains = gains.sum(0) - np.sqrt((gains**2).sum(0) + 1)
    return PULLS[1 + int(safe_gains.argmax())] if safe_gains.max() > 0 else PULLS[0]


def _hits(scorer: WeightedScorer, held: Training, decoders: list[str]) -> Floats:
    """For each sentence, its right labels on the gold arcs, and each decoder's right parents."""
    rows = []
    for attention, sentence in zip(held.features, held.sentences, strict=True):
        arcs, gold = scorer.score(attention), sentence.heads
        codes = arcs.labels[range(len(gold)), parent_columns(gold)]
        labels = sum(
            arcs.names[code] == held.scheme.arc_label(label)
            for code, label, parent in zip(codes, sentence.labels, gold, strict=True)
            if parent
        )
        rows.append([labels, *((decode(arcs.scores, name) == gold).sum() for name in decoders)])
    return np.array(rows, float)


def pulled(
    start: WeightedScorer, fitted: WeightedScorer, parents: float, labels: float
) -> WeightedScorer:
    """`fitted` has every label of `start`, and may have more."""

    def between(origin: Weights, pull: float) -> Weights:
        known = for_labels(origin, start.labels, fitted.labels, is_frozen=pull == 1)
        parts = (pull * a + (1 - pull) * b for a, b in zip(known, fitted.weights, strict=True))
        return Weights(
            *(np.asarray(np.asarray(p, float).round(DECIMALS), np.float32) for p in parts)
        )

    for_parents = between(start.weights, parents)
    if parents == labels and start.labelling is None:
        return WeightedScorer(fitted.labels, for_parents)
    return WeightedScorer(
        fitted.labels, for_parents, between(start.labelling or start.weights, labels)
    )
