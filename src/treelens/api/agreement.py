"""Minimal pairs from a treebank."""

import os
from collections.abc import Iterable

from treelens.analyses.pairs.result import AgreementPairs
from treelens.analyses.pairs.run import choose_kinds, run
from treelens.api.trees import Treebank, as_treebank, each_of
from treelens.options.declaring import with_keywords
from treelens.options.grammar import PairsOptions
from treelens.treebank.sentence import Sentence
from treelens.treebank.withheld import require_words


@with_keywords
def pairs(
    treebank: Treebank,
    *,
    lexicon: Treebank | Iterable[Treebank] | None = None,
    options: PairsOptions,
) -> AgreementPairs:
    """For each kind of agreement that the treebank shows, its sentences with one wrong form.

    lexicon: one or more other treebanks of the language, which add forms but no pairs

    """
    kinds = choose_kinds(options.relation or (), options.feature or ())
    sentences = as_treebank(treebank, None)
    require_words(sentences)
    is_one = isinstance(lexicon, str | os.PathLike | Sentence)
    given = [lexicon] if is_one else [] if lexicon is None else list(each_of(lexicon, "treebanks"))
    if given and all(isinstance(entry, Sentence) for entry in given):
        given = [given]  # type: ignore[list-item]
    others = [as_treebank(entry, None) for entry in given]  # type: ignore[arg-type]
    return AgreementPairs(run(sentences, others, kinds))
