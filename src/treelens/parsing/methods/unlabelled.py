"""The ensembles paper's rows without labels: one ensemble for all arcs, and single heads."""

from collections.abc import Sequence

import numpy as np

from treelens.parsing.arcs.scorer import Fitted, Training
from treelens.parsing.decoding.spanning import spanning_tree
from treelens.parsing.methods.ensembles import Ensemble, EnsembleScorer, pool, select_ensembles
from treelens.signals.word_attention import WordAttention, widen
from treelens.treebank.labels import ANY_RELATION
from treelens.treebank.sentence import Sentence

# Every head is tried on a tenth of the sentences, and the best of them on all.
_FINALISTS = 12


def fit_ensembles(training: Training) -> Fitted:
    return Fitted(pool(select_ensembles(training, [ANY_RELATION]), ()), "mst")


def fit_single_d2p(training: Training) -> Fitted:
    return Fitted(select_single_head(training.features, training.sentences, "d2p"), "mst")


def fit_single_p2d(training: Training) -> Fitted:
    return Fitted(select_single_head(training.features, training.sentences, "p2d"), "mst")


def select_single_head(
    attention: Sequence[WordAttention], sentences: Sequence[Sentence], direction: str
) -> EnsembleScorer:
    """The head whose own trees are best (Raganato and Tiedemann 2018)."""

    def hits(heads: list[int], step: int) -> list[int]:
        hits_by_head = np.zeros(len(heads), int)
        for matrices, sentence in zip(attention[::step], sentences[::step], strict=True):
            gold = np.array(sentence.heads)
            for row, matrix in enumerate(widen(matrices.matrices(heads))):
                scores = matrix if direction == "d2p" else matrix.T
                hits_by_head[row] += (spanning_tree(scores, int(gold.argmin())) == gold).sum()
        return hits_by_head.tolist()

    first_round = hits(list(range(len(attention[0].between))), max(1, len(sentences) // 100))
    finalists = np.argsort(-np.array(first_round), kind="stable")[:_FINALISTS].tolist()
    best = finalists[int(np.argmax(hits(finalists, 1)))]
    return EnsembleScorer({ANY_RELATION: {direction: Ensemble((best,), 1.0)}}, (ANY_RELATION,))
