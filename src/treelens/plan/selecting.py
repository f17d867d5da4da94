"""Selecting the parser that a run asks for."""

from treelens.parsing.fitted_parser import FittedParser
from treelens.parsing.selection import select_parser
from treelens.plan.trials import EMBEDDINGS_SUFFIX, Selection, method_of
from treelens.store.corpus import Corpus
from treelens.treebank.sampling import choose_sentences
from treelens.treebank.schemes import Scheme


def select_on(
    corpus: Corpus,
    selection: Selection,
    headline_size: int,
    scheme: Scheme,
    start: FittedParser | None = None,
) -> FittedParser:
    """A size below the headline one is a seeded sample of the headline sentences."""
    pool = corpus.sentences[: max(selection.size, headline_size)]
    seed = selection.seed if selection.size < headline_size else None
    chosen = corpus.of_sentences(choose_sentences(pool, min(selection.size, len(pool)), seed))
    layer = "embeddings" if selection.method.endswith(EMBEDDINGS_SUFFIX) else None
    method = method_of(selection.method)
    return select_parser(method, chosen, scheme, max(selection.heads, 1), layer, start)
