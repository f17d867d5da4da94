"""Which of the weighted heads speak for one relation and not for all."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from treelens.parsing.arcs.scorer import Reading
from treelens.parsing.methods.weighted_scorer import WeightedScorer, pair_features
from treelens.signals.word_attention import WordAttention
from treelens.treebank.labels import DIRECTIONS
from treelens.treebank.schemes import Scheme
from treelens.treebank.sentence import Sentence


class Carriers(NamedTuple):
    """`ranked` holds each reading that helps, with its contribution and the arcs that it sees."""

    arcs: int
    ranked: list[tuple[Reading, float, int]]


def rank_carriers(
    scorer: WeightedScorer,
    attention: Sequence[WordAttention],
    sentences: Sequence[Sentence],
    scheme: Scheme,
) -> dict[str, Carriers]:
    """A reading's contribution is the product of two things, where both are positive.

    One is its weight for the label, less the mean of all labels' weights. The other is its log
    attention along the label's gold arcs, less its mean over the words in the reader's sight. An
    arc out of sight adds nothing.
    """
    pair = scorer.weights.pair
    lift, seen = np.zeros(pair.shape), np.zeros(pair.shape[:2], int)
    arcs = np.zeros(len(scorer.labels), int)
    for matrices, sentence in zip(attention, sentences, strict=True):
        logs = pair_features(matrices)
        in_sight = (
            np.tri(len(matrices)) if matrices.causal else np.ones((len(matrices), len(matrices)))
        )
        means = (logs * in_sight).sum(2) / in_sight.sum(1)
        for word, (parent, label) in enumerate(zip(sentence.heads, sentence.labels, strict=True)):
            if not parent or scheme.arc_label(label) not in scorer.labels:
                continue
            code = scorer.labels.index(scheme.arc_label(label))
            arcs[code] += 1
            for side, (row, column) in enumerate([(word, parent - 1), (parent - 1, word)]):
                if in_sight[row, column]:
                    lift[side, code] += logs[:, row, column] - means[:, row]
                    seen[side, code] += 1
    particular = pair - pair.mean(1, keepdims=True)
    contribution = particular.clip(min=0) * lift.clip(min=0) / np.maximum(arcs, 1)[:, None]
    carriers = {}
    for code, label in enumerate(scorer.labels):
        ranked = [
            (Reading(head, DIRECTIONS[side]), float(value), int(seen[side, code]))
            for (side, head), value in np.ndenumerate(contribution[:, code])
            if value > 0
        ]
        carriers[label] = Carriers(int(arcs[code]), sorted(ranked, key=lambda entry: -entry[1]))
    return carriers
