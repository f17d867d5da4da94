"""Commands that need no model."""

import json
import math
from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

import treelens
from treelens.cli.options import Output, emit

File = Annotated[str, Argument(metavar="FILE", help="A CoNLL-U file; - is standard input.")]


def check(
    file: File,
    no_trees: Annotated[bool, Option("--no-trees", help="Accept sentences without heads.")] = False,
) -> None:
    """Count a treebank's sentences and words, or list all of its faults."""
    from treelens.treebank.reader import read_input, read_treebank

    sentences = read_input(file, file_format="conllu") if no_trees else read_treebank(file)
    print(f"{len(sentences)} sentences, {sum(map(len, sentences))} words")


def convert(file: File, output: Output = None) -> None:
    """Apply the three UD modifications: copulas, expletives and coordination."""
    from treelens.treebank.modify import modify_sentence
    from treelens.treebank.reader import read_treebank

    emit(list(map(modify_sentence, read_treebank(file, max_words=None))), output)


def evaluate(
    gold: Annotated[str, Argument(metavar="GOLD")],
    predicted: Annotated[str, Argument(metavar="PREDICTED")],
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Score predicted trees: UAS, LAS, UUAS and root accuracy, in percent."""
    scores = treelens.evaluate(gold, predicted)
    if as_json:
        # UUAS is undefined where every sentence has one word, and JSON has no NaN.
        print(json.dumps({k: None if math.isnan(v) else v for k, v in asdict(scores).items()}))
    else:
        print(f"UAS  {scores.uas:6.2f}\nLAS  {scores.las:6.2f}\nUUAS {scores.uuas:6.2f}")
        print(f"Root {scores.root:6.2f}\n{scores.sentences} sentences, {scores.words} words")
