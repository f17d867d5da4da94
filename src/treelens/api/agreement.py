"""Minimal pairs from a treebank."""

import os
from collections.abc import Iterable, Sequence

from treelens.analyses.pairs.result import AgreementPairs
from treelens.analyses.pairs.run import choose_kinds, run
from treelens.api.arguments import checked, each_of
from treelens.api.trees import Treebank, as_treebank
from treelens.treebank.sentence import Sentence
from treelens.treebank.withheld import require_words


@checked
def pairs(
    treebank: Treebank,
    *,
    lexicon: Treebank | Iterable[Treebank] | None = None,
    relation: str | Sequence[str] | None = None,
    feature: str | Sequence[str] | None = None,
) -> AgreementPairs:
    """For each kind of agreement that the treebank shows, its sentences with one wrong form.

    lexicon: one or more other treebanks of the language, which add forms but no pairs
    relation: only some of nsubj, det and amod
    feature: only some of Number, Person, Gender and Case
    """
    named = (
        [given] if isinstance(given, str) else list(given or ()) for given in (relation, feature)
    )
    kinds = choose_kinds(*named)
    sentences = as_treebank(treebank, None)
    require_words(sentences)
    is_one = isinstance(lexicon, str | os.PathLike | Sentence)
    given = [lexicon] if is_one else [] if lexicon is None else list(each_of(lexicon, "treebanks"))
    if given and all(isinstance(entry, Sentence) for entry in given):
        given = [given]  # type: ignore[list-item]
    others = [as_treebank(entry, None) for entry in given]  # type: ignore[arg-type]
    return AgreementPairs(run(sentences, others, kinds))
