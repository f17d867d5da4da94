"""Sentences to parse, from CoNLL-U or from plain text."""

import re

from treelens.defaults import MAX_SENTENCE_WORDS
from treelens.files import PathLike
from treelens.text.plain_text import Splitter
from treelens.treebank.conllu_reader import parse_conllu
from treelens.treebank.encoding import read_lines, source_name
from treelens.treebank.sentence import Sentence

_CONLLU_NAME = re.compile(r"\.conll(u|up|x)?(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)
# Loose on purpose: a broken treebank must be refused, not parsed as prose.
_CONLLU_LINE = re.compile(
    r'"?#\s*(sent_id|global\.columns)\s*='
    r'|"?1"?(\t[^\t]*){3}'
    r"|1( +\S+){5} +(\d+|_) +\S+ +(_|\d\S*) +(_|\S+=\S+) *$"
    r'|"?1"?([,;])(?=.*\b_\b)(?:[^,;]*[,;]){8}'
)


def read_input(
    path: PathLike, *, file_format: str = "auto", tokenized: bool = False
) -> list[Sentence]:
    """CoNLL-U, with or without trees, or plain text split by the general rules."""
    return read_with_format(path, Splitter(tokenized=tokenized), file_format)[0]


def read_with_format(
    path: PathLike, splitter: Splitter, file_format: str = "auto"
) -> tuple[list[Sentence], str]:
    """The sentences, and whether they were `conllu` or `text`."""
    lines, source = read_lines(path), source_name(path)
    if file_format == "auto":
        is_conllu = _CONLLU_NAME.search(source) or any(map(_CONLLU_LINE.match, lines))
        file_format = "conllu" if is_conllu else "text"
    if file_format == "text":
        return splitter.read(lines, source), "text"
    return parse_conllu(lines, source, need_trees=False, max_words=MAX_SENTENCE_WORDS), "conllu"
