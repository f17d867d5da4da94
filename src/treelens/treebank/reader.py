"""The one reader behind the workflow, the library and the command line."""

import re

from treelens.defaults import MAX_SENTENCE_WORDS
from treelens.files import PathLike
from treelens.treebank.conllu_reader import parse_conllu
from treelens.treebank.encoding import read_lines, source_name
from treelens.treebank.plain_text import parse_plain_text
from treelens.treebank.sentence import Sentence

_CONLLU_NAME = re.compile(r"\.conll(u|up|x)?(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)
# Loose on purpose: a broken treebank must be refused, not parsed as prose.
_CONLLU_LINE = re.compile(
    r'"?#\s*(sent_id|global\.columns)\s*='
    r'|"?1"?(\t[^\t]*){3}'
    r"|1( +\S+){5} +(\d+|_) +\S+ +(_|\d\S*) +(_|\S+=\S+) *$"
    r'|"?1"?([,;])(?=.*\b_\b)(?:[^,;]*[,;]){8}'
)


def read_treebank(path: PathLike, max_words: int | None = MAX_SENTENCE_WORDS) -> list[Sentence]:
    """A CoNLL-U file in which each sentence has a whole tree."""
    return parse_conllu(read_lines(path), source_name(path), need_trees=True, max_words=max_words)


def read_input(
    path: PathLike, *, file_format: str = "auto", tokenized: bool = False
) -> list[Sentence]:
    """Sentences to parse: CoNLL-U, with or without trees, or plain text."""
    return read_with_format(path, file_format=file_format, tokenized=tokenized)[0]


def read_with_format(
    path: PathLike, *, file_format: str = "auto", tokenized: bool = False
) -> tuple[list[Sentence], str]:
    """The sentences, and whether they were `conllu` or `text`."""
    lines, source = read_lines(path), source_name(path)
    if file_format == "auto":
        is_conllu = _CONLLU_NAME.search(source) or any(map(_CONLLU_LINE.match, lines))
        file_format = "conllu" if is_conllu else "text"
    if file_format == "conllu":
        return parse_conllu(lines, source, need_trees=False, max_words=MAX_SENTENCE_WORDS), "conllu"
    return parse_plain_text(
        lines, source, tokenized=tokenized, max_words=MAX_SENTENCE_WORDS
    ), "text"
