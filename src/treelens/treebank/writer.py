"""Writing CoNLL-U."""

from collections.abc import Iterable, Iterator

from treelens.files import PathLike, open_output
from treelens.treebank.sentence import COLUMNS, DECLARATION, Sentence


def format_sentences(sentences: Iterable[Sentence]) -> Iterator[str]:
    """Each sentence's block. Columns beyond the standard ten are declared as CoNLL-U Plus."""
    declared: tuple[str, ...] = ()
    for number, sentence in enumerate(sentences):
        comments = [line for line in sentence.comments if line != DECLARATION]
        opens_with_declaration = number == 0 and DECLARATION in sentence.comments
        if sentence.extra_columns != declared or opens_with_declaration:
            declared = sentence.extra_columns
            comments.insert(0, f"# global.columns = {' '.join(COLUMNS + declared)}")
        yield "\n".join([*comments, *sentence.rows]) + "\n\n"


def write_conllu(path: PathLike, sentences: Iterable[Sentence]) -> None:
    with open_output(path) as file:
        file.writelines(format_sentences(sentences))
