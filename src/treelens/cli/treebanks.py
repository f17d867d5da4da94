"""Commands that check or change a treebank."""

import logging
from typing import Annotated

from typer import Argument, Option

import treelens
from treelens.cli import shared
from treelens.cli.outputs import deliver, protect_inputs
from treelens.cli.shared import Output, SchemeOption, emit
from treelens.errors import TreelensError

log = logging.getLogger(__name__)

File = Annotated[str, Argument(metavar="FILE", help="A CoNLL-U file; - is standard input.")]


def check(
    file: File,
    no_trees: Annotated[bool, Option("--no-trees", help="Accept sentences without heads.")] = False,
    scheme: SchemeOption = None,
) -> None:
    """Count a treebank's sentences and words, or list all of its faults."""
    from treelens.text.reader import read_input
    from treelens.treebank.reader import read_treebank
    from treelens.treebank.schemes import UD, choose_scheme
    from treelens.treebank.withheld import describe_withheld

    sentences = read_input(file, file_format="conllu") if no_trees else read_treebank(file)
    if cause := describe_withheld(sentences):
        log.warning("%s", cause)
    labels = "" if choose_scheme(scheme, sentences) is UD else ", labelled as in SUD"
    print(f"{len(sentences)} sentences, {sum(map(len, sentences))} words{labels}")


def convert(
    file: File,
    output: Output = None,
    nonce: Annotated[
        bool,
        Option("--nonce", help="Instead keep the trees, and make the content words senseless."),
    ] = False,
    seed: Annotated[int | None, Option(help="For --nonce.", show_default="0")] = None,
) -> None:
    """Apply the three UD modifications: copulas, expletives and coordination."""
    from treelens.treebank.modify import modify_sentence
    from treelens.treebank.nonce import nonce_treebank
    from treelens.treebank.reader import read_treebank
    from treelens.treebank.schemes import detect_scheme

    if seed is not None and not nonce:
        raise TreelensError("--seed goes with --nonce")
    protect_inputs([output], [file] if nonce else [])
    sentences = read_treebank(file, max_words=None)
    if nonce:
        emit(nonce_treebank(sentences, seed or 0), output)
        return
    if not detect_scheme(sentences).modifiable:
        log.warning("the labels are not UD's, for which the modifications are made")
    emit(list(map(modify_sentence, sentences)), output)


def treebanks(
    query: Annotated[
        str | None, Argument(help="A language, its code, a family or a part of a name.")
    ] = None,
    as_json: shared.AsJson = False,
) -> None:
    """List UD's treebanks, what each has, and which questions it can answer."""
    deliver(treelens.treebanks(query), None, as_json=as_json)
