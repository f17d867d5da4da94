"""From selection sentences and their features to a parser, by any method."""

from collections.abc import Sequence
from dataclasses import replace
from pkgutil import resolve_name

from treelens.defaults import ENSEMBLE_SIZE
from treelens.errors import TreelensError
from treelens.parsing.arcs.scorer import Fitted, Training
from treelens.parsing.fitted_parser import FittedParser
from treelens.registry import Method
from treelens.store.corpus import Corpus
from treelens.treebank.overlap import sentence_keys
from treelens.treebank.schemes import UD, Scheme, arc_labels
from treelens.treebank.sentence import Sentence


def check_selection(sentences: Sequence[Sentence], ensemble_size: int) -> None:
    if ensemble_size < 1:
        raise TreelensError(f"an ensemble needs at least one head, not {ensemble_size}")
    if not arc_labels(sentences):
        raise TreelensError("the selection sentences hold no arc: each is a single word")


def check_start(start: FittedParser, method: Method, scheme: Scheme) -> None:
    if (method.name, start.method) != ("weighted", "weighted"):
        raise TreelensError(
            "only the method weighted can start from a parser, which must be weighted too"
        )
    if start.scheme != scheme.name:
        raise TreelensError(
            f"the starting parser has {start.scheme} labels, and the treebank {scheme.name}"
        )


def select_parser(
    method: Method,
    corpus: Corpus,
    scheme: Scheme = UD,
    ensemble_size: int = ENSEMBLE_SIZE,
    layer: int | str | None = None,
    start: FittedParser | None = None,
    decoder: str | None = None,
) -> FittedParser:
    """`corpus` has the treebank's trees, which are modified here if the method asks for that."""
    sentences = corpus.sentences
    check_selection(sentences, ensemble_size)
    if start:
        check_start(start, method, scheme)
        start.require_model(corpus.model)
    if method.trees == "modified" and scheme.modifiable:
        from treelens.treebank.modify import modify_sentence  # udapi is slow to import

        sentences = list(map(modify_sentence, sentences))
    training = Training(corpus.model, corpus.features, sentences, scheme, ensemble_size, layer)
    training = replace(training, decoder=decoder)
    if start:
        training = replace(training, start=start.scorer, start_decoder=start.decoder)
    fitted: Fitted = resolve_name(method.fit)(training)
    about = {"sentences": len(sentences), "words": sum(map(len, sentences))} | fitted.about
    seen = sentence_keys(sentences) | (start.seen if start else set())
    return FittedParser(
        method.name, corpus.model, fitted.decoder, fitted.scorer, about, scheme.name, seen
    )
