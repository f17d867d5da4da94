"""The one reader of treebanks, behind the workflow, the library and the command line."""

from treelens.defaults import MAX_SENTENCE_WORDS
from treelens.files import PathLike
from treelens.treebank.conllu_reader import parse_conllu
from treelens.treebank.encoding import read_lines, source_name
from treelens.treebank.sentence import Sentence


def read_treebank(path: PathLike, max_words: int | None = MAX_SENTENCE_WORDS) -> list[Sentence]:
    """A CoNLL-U file in which each sentence has a whole tree."""
    return parse_conllu(read_lines(path), source_name(path), need_trees=True, max_words=max_words)
