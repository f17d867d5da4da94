"""From selection sentences and their features to a parser, by any method."""

from collections.abc import Sequence
from dataclasses import replace
from pkgutil import resolve_name

from treelens.arcs.scorer import Fitted, Training
from treelens.errors import TreelensError
from treelens.parsers.fitted_parser import FittedParser
from treelens.registry import Method
from treelens.treebank.overlap import sentence_keys
from treelens.treebank.schemes import Scheme, arc_labels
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
    method: Method, training: Training, start: FittedParser | None = None
) -> FittedParser:
    """The sentences must have the trees that the method asks for."""
    sentences = training.sentences
    check_selection(sentences, training.ensemble_size)
    if start:
        check_start(start, method, training.scheme)
        start.require_model(training.model)
        training = replace(training, start=start.scorer)
    fitted: Fitted = resolve_name(method.fit)(training)
    about = {"sentences": len(sentences), "words": sum(map(len, sentences))} | fitted.about
    return FittedParser(
        method.name,
        training.model,
        fitted.decoder,
        fitted.scorer,
        about,
        training.scheme.name,
        sentence_keys(sentences) | (start.seen if start else set()),
    )
