"""Attachment scores, counted per sentence so that they can be resampled."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from treelens.conventions import Ints
from treelens.errors import TreelensError
from treelens.treebank.labels import universal
from treelens.treebank.sentence import Sentence, normal_words


@dataclass(frozen=True)
class Counts:
    """Right answers and all answers, one entry for each sentence."""

    hits: Ints
    totals: Ints

    @property
    def percent(self) -> float:
        total = self.totals.sum()
        return float(100 * self.hits.sum() / total) if total else float("nan")

    def of_sentences(self, chosen: Sequence[int]) -> "Counts":
        return Counts(self.hits[list(chosen)], self.totals[list(chosen)])


@dataclass(frozen=True)
class Scores:
    """Percentages, and what they cover."""

    uas: float
    las: float
    uuas: float
    root: float
    sentences: int
    words: int


def count_attachments(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> dict[str, Counts]:
    """Punctuation is scored.

    uas, las: as in CoNLL 2018, which drops the subtypes of both labels.
    las_strict: the whole label must match, as the head-ensembles paper counts.
    uuas: gold arcs between two words that are predicted in either direction.
    """
    require_same_words(gold, predicted)
    rows = np.array([_count(*pair) for pair in zip(gold, predicted, strict=True)])
    words, uas, las, strict, uuas, root = rows.T
    return {
        "uas": Counts(uas, words),
        "las": Counts(las, words),
        "las_strict": Counts(strict, words),
        "uuas": Counts(uuas, words - 1),
        "root": Counts(root, np.ones_like(words)),
    }


def _count(gold: Sentence, predicted: Sentence) -> tuple[int, ...]:
    truth, guess = gold.heads, predicted.heads
    columns = zip(truth, guess, gold.labels, predicted.labels, strict=True)
    attached = [(wanted, given) for a, b, wanted, given in columns if a == b]
    undirected = sum(
        guess[word - 1] == head or guess[head - 1] == word
        for word, head in enumerate(truth, 1)
        if head
    )
    return (
        len(truth),
        len(attached),
        sum(universal(wanted) == universal(given) for wanted, given in attached),
        sum(wanted == given for wanted, given in attached),
        undirected,
        guess[truth.index(0)] == 0,
    )


def score_trees(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> Scores:
    counts = count_attachments(gold, predicted)
    uas, las, uuas, root = (counts[name].percent for name in ("uas", "las", "uuas", "root"))
    return Scores(uas, las, uuas, root, len(gold), int(counts["uas"].totals.sum()))


def require_same_words(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> None:
    for number, (wanted, given) in enumerate(zip(gold, predicted, strict=False), 1):
        if wanted.words == given.words or normal_words(wanted) == normal_words(given):
            continue
        ended = "the end of the sentence"
        left, right = ([*map(repr, normal_words(s)), ended] for s in (wanted, given))
        word = next(i for i, (a, b) in enumerate(zip(left, right, strict=False)) if a != b)
        name = f" ({sent_id})" if (sent_id := wanted.comment("sent_id")) else ""
        raise TreelensError(
            f"the words differ in sentence {number}{name}, word {word + 1}: gold has {left[word]} "
            f"and the prediction has {right[word]}"
        )
    if len(gold) != len(predicted):
        raise TreelensError(
            f"gold has {len(gold)} sentences and the prediction has {len(predicted)}: they differ "
            f"from sentence {min(len(gold), len(predicted)) + 1} on"
        )
    if not gold:
        raise TreelensError("there are no sentences to score")
