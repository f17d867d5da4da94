"""Which heads track a relation."""

from collections.abc import Sequence

from threadpoolctl import threadpool_limits

from treelens.analyses.heads.result import Heads
from treelens.api.trees import Treebank, as_treebank
from treelens.errors import TreelensError
from treelens.head_ranking.ranking import choose_relations, rank_and_score
from treelens.models.source import ModelArgument, ModelSource
from treelens.options.declaring import with_keywords
from treelens.options.models import LoadingOrControl
from treelens.options.trees import HeadsOptions
from treelens.store.features import features
from treelens.store.lazy import mapped
from treelens.treebank.named import apart_from, for_selecting
from treelens.treebank.overlap import sentence_keys, without_tested
from treelens.treebank.sampling import first_sentences
from treelens.treebank.schemes import arc_labels, choose_scheme, require_same_scheme
from treelens.treebank.sentence import Sentence
from treelens.treebank.withheld import require_words


@with_keywords
def heads(
    treebank: Treebank,
    model: ModelArgument,
    *,
    test: Treebank | None = None,
    options: HeadsOptions,
    loading: LoadingOrControl,
) -> Heads:
    """Rank every head on `treebank`, and score it on `test` or on its held-out last fifth."""
    source = ModelSource(model, loading)
    test = apart_from(treebank, test)
    selection = first_sentences(as_treebank(for_selecting(treebank)), options.sentences)
    require_words(selection)
    chosen_scheme = choose_scheme(options.scheme, selection)
    if test is not None:
        scored = first_sentences(as_treebank(test), options.sentences)
        require_words(scored, "the test sentences")
        if options.scheme is None:
            require_same_scheme(selection, scored)
    elif len(selection) < 2:
        raise TreelensError("one sentence cannot be split in two: give more, or a test treebank")
    else:
        cut = len(selection) - max(1, len(selection) // 5)
        selection, scored = selection[:cut], selection[cut:]
    offered = len(selection)
    selection = without_tested(selection, sentence_keys(scored))
    wanted = [name.lower() for name in options.relation or ()]
    relations_of = choose_relations(selection, chosen_scheme, wanted)

    def relations_in(side: Sequence[Sentence]) -> set[str]:
        return {relation for label in arc_labels(side) for relation in relations_of(label)}

    unranked = sorted(relations_in(scored) - relations_in(selection))
    with source.open() as loaded, threadpool_limits(1, user_api="blas"):
        ranking, scoring = (
            (side, features(loaded, "attention", mapped(lambda sentence: sentence.words, side)))
            for side in (selection, scored)
        )
        frame = rank_and_score(loaded.info, ranking, scoring, relations_of)
    return Heads(frame, loaded.info, test is None, unranked, dropped=offered - len(selection))
