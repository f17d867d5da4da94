"""Trees: reading, writing and drawing them."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, TypeAlias

from treelens.defaults import MAX_SENTENCE_WORDS
from treelens.errors import TreelensError
from treelens.files import PathLike
from treelens.options.declaring import each_of, with_keywords
from treelens.report.drawing import tree_svg, tree_text
from treelens.text.plain_text import Splitter
from treelens.text.reader import read_input
from treelens.treebank.conllu_reader import too_long
from treelens.treebank.reader import read_treebank
from treelens.treebank.sentence import Sentence
from treelens.treebank.validation import tree_fault
from treelens.treebank.writer import format_sentences, write_conllu

if TYPE_CHECKING:
    import networkx


class Tree(Sentence):
    """A sentence with `words`, `heads` `labels`, `upos`, `lemmas` and `feats`.

    Heads count from 1, and 0 is the root. `print` draws it as text, and a notebook as a picture.
    """

    @property
    def confidence(self) -> list[float | None]:
        """The probability of each word's parent, from weighted heads."""
        return [None if value is None else float(value) for value in self.misc("Confidence")]

    @property
    def reducibility(self) -> list[float | None]:
        return [None if value is None else float(value) for value in self.misc("Reducibility")]

    def to_conllu(self) -> str:
        return "".join(format_sentences([self]))

    def to_networkx(self) -> "networkx.DiGraph":
        """Nodes are the words' IDs, with `word` and `upos`; arcs go from parent to dependent.

        An arc has its `label`. The root word has no parent, and `graph["root"]` is its ID.
        """
        import networkx

        require_trees([self])
        graph = networkx.DiGraph(root=self.heads.index(0) + 1)
        for number, (word, upos) in enumerate(zip(self.words, self.upos, strict=True), 1):
            graph.add_node(number, word=word, upos=upos)
        for number, (parent, label) in enumerate(zip(self.heads, self.labels, strict=True), 1):
            if parent:
                graph.add_edge(parent, number, label=label)
        return graph

    def to_svg(self) -> str:
        require_trees([self])
        return tree_svg(self)

    def _repr_svg_(self) -> str | None:
        return None if tree_fault(self) else tree_svg(self)

    def __str__(self) -> str:
        return " ".join(self.words) if tree_fault(self) else tree_text(self)

    def __repr__(self) -> str:
        return f"<Tree {' '.join(self.words)!r}>"


Text: TypeAlias = str | Sequence[str] | Sentence
Treebank: TypeAlias = PathLike | Sentence | Iterable[Sentence]


def as_tree(text: Text, splitter: Splitter | None = None) -> Tree:
    """A string is split into words; a list of strings is the words themselves."""
    if isinstance(text, str):
        text = (splitter or Splitter()).sentence(text)
    elif not isinstance(text, Sentence):
        text = Sentence.from_words(list(each_of(text, "words")))
    if len(text) > MAX_SENTENCE_WORDS:
        raise TreelensError(too_long(len(text), MAX_SENTENCE_WORDS))
    return Tree(text.rows, text.comments, text.extra_columns)


def as_trees(texts: Iterable[Text], splitter: Splitter | None = None) -> list[Tree]:
    if isinstance(texts, str | Sentence):
        raise TreelensError("give a list of sentences here, not a single one")
    return [as_tree(text, splitter) for text in each_of(texts, "sentences")]


def require_trees(sentences: Sequence[Sentence]) -> None:
    for number, sentence in enumerate(sentences, 1):
        if cause := tree_fault(sentence):
            raise TreelensError(f"sentence {number}: {cause}")


def _as_sentences(given: Sentence | Iterable[Sentence]) -> list[Sentence]:
    sentences = [given] if isinstance(given, Sentence) else list(each_of(given, "trees"))
    for sentence in sentences:
        if not isinstance(sentence, Sentence):
            raise TreelensError(f"give trees here, as `treelens.read` does, not {sentence!r:.60}")
    return sentences


def as_treebank(treebank: Treebank, max_words: int | None = MAX_SENTENCE_WORDS) -> list[Sentence]:
    if isinstance(treebank, str | os.PathLike):
        return read_treebank(treebank, max_words)
    sentences = _as_sentences(treebank)
    require_trees(sentences)
    return sentences


@with_keywords
def read(path: PathLike, *, tokenized: bool = False) -> list[Tree]:
    """A CoNLL-U file, or plain text with a sentence on each line."""
    return as_trees(read_input(path, tokenized=tokenized))


@with_keywords
def write(path: PathLike, trees: Iterable[Tree]) -> None:
    """Write CoNLL-U, compressed if the name says so. A failure leaves the old file whole."""
    write_conllu(path, _as_sentences(trees))
