"""Applying the UD modifications."""

from treelens.treebank.modify import modify_sentence
from treelens.treebank.reader import read_treebank
from treelens.treebank.writer import write_conllu


def modify_treebank(source: str, target: str) -> None:
    write_conllu(target, map(modify_sentence, read_treebank(source)))
