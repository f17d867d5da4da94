"""Table 1's examples, before and after the converter."""

from treelens.home import HOME
from treelens.treebank.modify import modify_sentence
from treelens.treebank.reader import read_treebank
from treelens.treebank.sentence import Sentence

_NAMES = ("Copula heads its clause", "Expletive is the subject", "Conjuncts form a chain")


def modification_examples() -> list[tuple[str, Sentence, Sentence]]:
    sentences = read_treebank(HOME / "resources/modifications.conllu")
    return [(name, s, modify_sentence(s)) for name, s in zip(_NAMES, sentences, strict=True)]


def changed_words(before: Sentence, after: Sentence) -> list[bool]:
    old, new = (zip(s.heads, s.labels, strict=True) for s in (before, after))
    return [a != b for a, b in zip(old, new, strict=True)]
