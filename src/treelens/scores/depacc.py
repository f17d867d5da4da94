"""DepAcc of ensembles and of the positional baseline, counted per sentence."""

from collections.abc import Mapping, Sequence

import numpy as np

from treelens.arcs.depacc import Arcs, FlatAttention, arcs_by_relation
from treelens.arcs.ensembles import Ensemble
from treelens.conventions import Bools
from treelens.scores.attachment import Counts
from treelens.signals.word_attention import WordAttention
from treelens.treebank.sentence import Sentence

Ensembles = Mapping[str, Mapping[str, Ensemble]]
_SENTENCES_AT_ONCE = 1000


def count_depacc(
    selections: Sequence[Ensembles],
    attention: Sequence[WordAttention],
    sentences: Sequence[Sentence],
) -> list[dict[tuple[str, str], Counts]]:
    """For each selection, the counts of each (relation, direction) that both sides have."""
    results: list[dict[tuple[str, str], Counts]] = [{} for _ in selections]
    for first in range(0, len(sentences), _SENTENCES_AT_ONCE):
        part = slice(first, first + _SENTENCES_AT_ONCE)
        flat = FlatAttention(attention[part])
        for relation, arcs in arcs_by_relation(sentences[part]).items():
            for direction in {d for own in selections for d in own.get(relation, ())}:
                contests = flat.contests(arcs, direction)
                for own, result in zip(selections, results, strict=True):
                    if ensemble := own.get(relation, {}).get(direction):
                        rows = range(len(ensemble.heads))
                        hits = contests.of_heads(ensemble.heads).hits_of_mean(rows)
                        empty = Counts(*np.zeros((2, len(sentences)), int))
                        counts = result.setdefault((relation, direction), empty)
                        np.add.at(counts.hits, first + arcs.sentence, hits)
                        np.add.at(counts.totals, first + arcs.sentence, 1)
    return [dict(sorted(result.items())) for result in results]


def count_positional(
    counted_on: Sequence[Sentence], sentences: Sequence[Sentence]
) -> dict[tuple[str, str], Counts]:
    """Always guess the relation's most frequent offset in `counted_on`."""
    known = arcs_by_relation(counted_on)
    return {
        (relation, ""): _per_sentence(
            arcs, arcs.parent - arcs.dependent == known[relation].most_frequent_offset(), sentences
        )
        for relation, arcs in arcs_by_relation(sentences).items()
        if relation in known
    }


def _per_sentence(arcs: Arcs, hits: Bools, sentences: Sequence[Sentence]) -> Counts:
    totals = np.bincount(arcs.sentence, minlength=len(sentences))
    return Counts(np.bincount(arcs.sentence[hits], minlength=len(sentences)), totals)
