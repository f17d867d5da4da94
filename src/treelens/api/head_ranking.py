"""Which heads track a relation."""

import logging
from collections.abc import Sequence

from threadpoolctl import threadpool_limits

from treelens.analyses.heads.result import Heads
from treelens.analyses.heads.run import choose_relations, run
from treelens.api.arguments import checked
from treelens.api.trees import Treebank, as_treebank
from treelens.defaults import DEVICE, PRECISION, START
from treelens.errors import TreelensError
from treelens.models.source import ModelArgument, ModelSource
from treelens.store.features import features
from treelens.store.lazy import mapped
from treelens.treebank.overlap import describe_overlap
from treelens.treebank.sampling import first_sentences
from treelens.treebank.schemes import arc_labels, choose_scheme, require_same_scheme
from treelens.treebank.sentence import Sentence
from treelens.treebank.withheld import require_words

log = logging.getLogger(__name__)


@checked
def heads(
    treebank: Treebank,
    model: ModelArgument,
    *,
    test: Treebank | None = None,
    sentences: int | None = None,
    relation: str | Sequence[str] | None = None,
    scheme: str | None = None,
    control: str | None = None,
    revision: str | None = None,
    trust_remote_code: bool = False,
    precision: str = PRECISION,
    device: str = DEVICE,
    start: str = START,
    cache: bool | None = None,
) -> Heads:
    """Rank every head on `treebank`, and score it on `test`, or else on the last fifth, held out.

    `sentences` takes the first so many of each. `relation` names some, with or without subtypes.
    `control` is "random" for an untrained copy, or "position" for heads that know only that.
    """
    loading = (revision, trust_remote_code, precision, device, cache, start)
    source = ModelSource(model, *loading, control=control)
    selection = first_sentences(as_treebank(treebank), sentences)
    require_words(selection)
    chosen_scheme = choose_scheme(scheme, selection)
    if test is not None:
        scored = first_sentences(as_treebank(test), sentences)
        require_words(scored, "the test sentences")
        if scheme is None:
            require_same_scheme(selection, scored)
    elif len(selection) < 2:
        raise TreelensError("one sentence cannot be split in two: give more, or a test treebank")
    else:
        cut = len(selection) - max(1, len(selection) // 5)
        selection, scored = selection[:cut], selection[cut:]
    wanted = [relation] if isinstance(relation, str) else list(relation or ())
    relations_of = choose_relations(selection, chosen_scheme, [name.lower() for name in wanted])

    def relations_in(side: Sequence[Sentence]) -> set[str]:
        return {relation for label in arc_labels(side) for relation in relations_of(label)}

    unranked = sorted(relations_in(scored) - relations_in(selection))
    with source.open() as loaded, threadpool_limits(1, user_api="blas"):
        ranking, scoring = (
            (side, features(loaded, "attention", mapped(lambda sentence: sentence.words, side)))
            for side in (selection, scored)
        )
        frame = run(loaded.info, ranking, scoring, relations_of)
    found = Heads(frame, loaded.info, held_out=test is None, unranked=unranked)
    if found.overlap:
        log.warning("%s", describe_overlap(found.overlap, len(scored)))
    return found
