"""A sentence's words, each with its annotation, its neighbours and its place in the text."""

import unicodedata
from dataclasses import dataclass, field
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
    span: in the text, of the word or of the multi-word token that holds it
    is_fused: whether it is part of a multi-word token
    leans: whether it is written together with the next word, as the French article in l'eau
    """

    position: int
    form: str
    key: str
    lemma: str
    upos: str
    feats: dict[str, str]
    label: str
    parent: "Word | None" = None
    children: list["Word"] = field(default_factory=list)
    previous: "Word | None" = None
    next: "Word | None" = None
    span: tuple[int, int] | None = None
    is_fused: bool = False
    is_joined: bool = False
    leans: bool = False

    @property
    def relation(self) -> str:
        return universal(self.label)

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

    @property
    def is_regular(self) -> bool:
        """Not misspelt, shortened, foreign, or a part of something larger."""
        is_part = self.relation in _PARTS_OF_A_WORD or self.dependents(*_PARTS_OF_A_WORD)
        return not is_part and _IRREGULAR.isdisjoint(self.feats)


@dataclass(frozen=True)
class Parsed:
    name: str
    text: str
    words: list[Word]


def key_of(form: str) -> str:
    # Python lowers the Turkish dotted capital to two characters.
    return unicodedata.normalize("NFC", form).replace("İ", "i").lower()


def parse(sentence: Sentence, number: int) -> Parsed:
    """If the text is not the sentence's tokens, no word has a span."""
    columns = (sentence.words, sentence.lemmas, sentence.upos, sentence.feats, sentence.labels)
    words = [
        Word(position, form, key_of(form), lemma, upos, feats, label)
        for position, (form, lemma, upos, feats, label) in enumerate(zip(*columns, strict=True))
    ]
    for word, parent in zip(words, sentence.heads, strict=True):
        if parent:
            word.parent = words[parent - 1]
            word.parent.children.append(word)
    for word, following in pairwise(words):
        word.next, following.previous = following, word
    text = sentence.comment("text") or spelled_text(sentence)
    for token, start, end in token_spans(sentence, text) or ():
        before, after = text[max(start - 2, 0) : start], text[end : end + 2]
        for word in (words[position] for position in token.words):
            word.span, word.is_fused = (start, end), len(token.words) > 1
            word.leans = after[:1].isalpha()
            word.is_joined = _touches(before[::-1]) or _touches(after)
    return Parsed(sentence.comment("sent_id") or str(number), text, words)


def _touches(outwards: str) -> bool:
    """Whether a letter comes next, at once or after a mark such as a hyphen."""
    return bool(outwards) and not outwards[0].isspace() and any(map(str.isalnum, outwards))
