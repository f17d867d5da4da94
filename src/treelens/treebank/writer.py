"""Writing CoNLL-U."""

import gzip
from collections.abc import Iterable, Iterator

from treelens.files import PathLike, atomic_path
from treelens.treebank.sentence import COLUMNS, Sentence


def format_sentences(sentences: Iterable[Sentence]) -> Iterator[str]:
    """Each sentence's block. Columns beyond the standard ten are declared as CoNLL-U Plus."""
    declared: tuple[str, ...] = ()
    for sentence in sentences:
        lines = [*sentence.comments, *sentence.rows]
        if sentence.extra_columns != declared:
            declared = sentence.extra_columns
            lines.insert(0, f"# global.columns = {' '.join(COLUMNS + declared)}")
        yield "\n".join(lines) + "\n\n"


def write_conllu(path: PathLike, sentences: Iterable[Sentence]) -> None:
    """Write atomically, as UTF-8; a name that ends in `.gz` is compressed."""
    open_file = gzip.open if str(path).endswith(".gz") else open
    with (
        atomic_path(path) as scratch,
        open_file(scratch, "wt", encoding="utf-8", newline="\n") as file,
    ):
        file.writelines(format_sentences(sentences))
