"""From selection sentences and their features to a parser, by any method."""

from collections.abc import Sequence
from pkgutil import resolve_name

from treelens.arcs.scorer import Fitted, Training
from treelens.errors import TreelensError
from treelens.parsers.fitted_parser import FittedParser
from treelens.registry import Method
from treelens.treebank.overlap import sentence_keys
from treelens.treebank.schemes import arc_labels
from treelens.treebank.sentence import Sentence


def check_selection(sentences: Sequence[Sentence], ensemble_size: int) -> None:
    if ensemble_size < 1:
        raise TreelensError(f"an ensemble needs at least one head, not {ensemble_size}")
    if not arc_labels(sentences):
        raise TreelensError("the selection sentences hold no arc: each is a single word")


def select_parser(method: Method, training: Training) -> FittedParser:
    """The sentences must have the trees that the method asks for."""
    sentences = training.sentences
    check_selection(sentences, training.ensemble_size)
    fitted: Fitted = resolve_name(method.fit)(training)
    about = {"sentences": len(sentences), "words": sum(map(len, sentences))} | fitted.about
    return FittedParser(
        method.name,
        training.model,
        fitted.decoder,
        fitted.scorer,
        about,
        training.scheme.name,
        sentence_keys(sentences),
    )
