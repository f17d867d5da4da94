"""Selecting parsers."""

from collections.abc import Sequence
from dataclasses import replace

from treelens.arcs.scorer import Training
from treelens.jobs.corpus import Corpus
from treelens.parsers.fitted_parser import FittedParser
from treelens.parsers.selection import select_parser
from treelens.plan.trials import EMBEDDINGS_SUFFIX, Selection, method_of
from treelens.registry import find_method
from treelens.signals.features import OnDemand
from treelens.treebank.sampling import choose_sentences
from treelens.treebank.schemes import Scheme


def select_on(
    corpus: Corpus,
    selection: Selection,
    headline_size: int,
    scheme: Scheme,
    start: FittedParser | None = None,
) -> FittedParser:
    """`corpus` has the method's kind of trees. A small size samples the headline sentences."""
    size = selection.size
    pool = corpus.sentences[: max(size, headline_size)]
    seed = selection.seed if size < headline_size else None
    chosen = choose_sentences(pool, min(size, len(pool)), seed)
    layer = "embeddings" if selection.method.endswith(EMBEDDINGS_SUFFIX) else None
    whole = Training(
        corpus.model, corpus.features, corpus.sentences, scheme, max(selection.heads, 1), layer
    )
    return select_parser(method_of(selection.method), whole.of_sentences(chosen), start)


def select_multilingual(corpora: Sequence[Corpus], size: int) -> FittedParser:
    places = [(own, n) for own in corpora for n in range(min(size, len(own.sentences)))]
    sentences = [own.sentences[number] for own, number in places]
    features = OnDemand(lambda n: places[n][0].features[places[n][1]], range(len(places)))
    parser = select_parser(find_method("weighted"), Training(corpora[0].model, features, sentences))
    return replace(parser, about=parser.about | {"treebanks": len(corpora)})
