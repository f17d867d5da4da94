"""A sentence's words, each with its annotation, its neighbours and its place in the text."""

import unicodedata
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from treelens.treebank.labels import universal
from treelens.treebank.sentence import Sentence
from treelens.treebank.surface import spelled_text, token_spans

FEATURES = ("Number", "Person", "Gender", "Case")
NOMINALS = ("NOUN", "PROPN", "PRON")
_IRREGULAR = {"Typo", "Abbr", "Foreign", "Style", "ExtPos"}
_PARTS_OF_A_WORD = ("goeswith", "fixed", "reparandum")


@dataclass(eq=False, slots=True)
class Word:
    """
    key: the form in lower case
    relation: the label without its subtype
    span: in the text, of the word or of the multi-word token that holds it
    is_fused: whether it is part of a multi-word token
    leans: whether it is written together with the next word, as the French article in l'eau
    is_regular: not misspelt, shortened, foreign, or a part of something larger
    """

    position: int
    form: str
    key: str
    lemma: str
    upos: str
    feats: dict[str, str]
    label: str
    relation: str
    parent: "Word | None" = None
    children: list["Word"] = field(default_factory=list)
    previous: "Word | None" = None
    next: "Word | None" = None
    span: tuple[int, int] | None = None
    is_fused: bool = False
    is_joined: bool = False
    leans: bool = False
    is_regular: bool = True

    def dependents(self, *relations: str) -> list["Word"]:
        return [child for child in self.children if child.relation in relations]

    def value(self, feature: str) -> str | None:
        """None unless it has exactly one."""
        value = self.feats.get(feature)
        return None if value is None or "," in value else value

    @property
    def is_finite(self) -> bool:
        """Older treebanks mark it by the mood alone."""
        unmarked = "Fin" if "Mood" in self.feats else None
        return self.upos in ("VERB", "AUX") and self.feats.get("VerbForm", unmarked) == "Fin"


@dataclass(frozen=True)
class Parsed:
    name: str
    text: str
    words: list[Word]


@lru_cache(maxsize=2**14)
def key_of(form: str) -> str:
    # Python lowers the Turkish dotted capital to two characters.
    return unicodedata.normalize("NFC", form).replace("İ", "i").lower()


def parse(sentence: Sentence, number: int) -> Parsed:
    """If the text is not the sentence's tokens, no word has a span."""
    columns = (sentence.words, sentence.lemmas, sentence.upos, sentence.feats, sentence.labels)
    words = [
        Word(position, form, key_of(form), lemma, upos, feats, label, universal(label))
        for position, (form, lemma, upos, feats, label) in enumerate(zip(*columns, strict=True))
    ]
    for word, parent in zip(words, sentence.heads, strict=True):
        if parent:
            word.parent = words[parent - 1]
            word.parent.children.append(word)
        if not _IRREGULAR.isdisjoint(word.feats):
            word.is_regular = False
        if word.relation in _PARTS_OF_A_WORD:
            word.is_regular = False
            if word.parent:
                word.parent.is_regular = False
    for word, following in pairwise(words):
        word.next, following.previous = following, word
    text = sentence.comment("text") or spelled_text(sentence)
    for token, start, end in token_spans(sentence, text) or ():
        before, after = text[max(start - 2, 0) : start], text[end : end + 2]
        is_joined = _touches(before[::-1]) or _touches(after)
        for word in words[token.words.start : token.words.stop]:
            word.span, word.is_fused = (start, end), len(token.words) > 1
            word.leans, word.is_joined = after[:1].isalpha(), is_joined
    return Parsed(sentence.comment("sent_id") or str(number), text, words)


def _touches(outwards: str) -> bool:
    """Whether a letter comes next, at once or after a mark such as a hyphen."""
    return bool(outwards) and not outwards[0].isspace() and any(map(str.isalnum, outwards))
