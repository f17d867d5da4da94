"""Words against pieces: every word gets at least one piece, and none is a special token."""

import logging
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

log = logging.getLogger(__name__)

HIGH_UNKNOWN_SHARE = 0.05
Pieces = tuple[int, ...]
# Attention is quadratic in the window.
MAX_WINDOW = 512


class Coverage(NamedTuple):
    """How the model's tokenizer and window took a sentence."""

    words: int
    pieces: int
    unknown: int
    windowed: bool


class WordTokenizer:
    """Tokenises word by word, so that no word can vanish or merge with its neighbour.

    own_window: how many pieces the model takes
    window: how many it is given where its attention is computed whole
    """

    def __init__(self, tokenizer: Any, window: int) -> None:
        self.wrapped = tokenizer
        self.own_window, self.window = window, min(window, MAX_WINDOW)
        self._cache: dict[str, Pieces] = {}
        self.unknown: int | None = tokenizer.unk_token_id
        self.padding: int = tokenizer.pad_token_id or 0
        self._special = set(tokenizer.all_special_ids) - {self.unknown}
        first, second, spaced, both = self._split(["a", "b", " b", "a b"])
        # Byte-level tokenizers keep the space in the word's first piece.
        self._space = " " if both != first + second and both == first + spaced else ""
        encoded = tokenizer("a", return_special_tokens_mask=True)
        start = encoded["special_tokens_mask"].index(0)
        self.prefix: Pieces = tuple(encoded["input_ids"][:start])
        self.suffix: Pieces = tuple(encoded["input_ids"][start + len(first) :])

    @property
    def room(self) -> int:
        """How many pieces of words fit in one model input."""
        return self.window - len(self.prefix) - len(self.suffix)

    def encode(self, words: Sequence[str]) -> list[Pieces]:
        """Each word's pieces."""
        texts = [*words[:1], *(self._space + word for word in words[1:])]
        if new := [text for text in texts if text not in self._cache]:
            composed = [unicodedata.normalize("NFC", text) for text in new]
            for text, pieces in zip(new, self._split(composed), strict=True):
                self._cache[text] = self._mend(text, pieces)
        return [self._cache[text] for text in texts]

    def wrap(self, words: Iterable[Pieces]) -> Pieces:
        """One model input: the words' pieces between the special tokens."""
        return (*self.prefix, *chain.from_iterable(words), *self.suffix)

    def fit(self, words: list[Pieces]) -> list[Pieces]:
        """If the words overflow the window, cut any that would fill more than a quarter of it."""
        if self.fits(words):
            return words
        return [pieces[: max(1, self.room // 4)] for pieces in words]

    def fits(self, words: Sequence[Pieces]) -> bool:
        return sum(map(len, words)) <= self.room

    def measure(self, sentences: Iterable[Sequence[str]]) -> list[Coverage]:
        coverage = []
        for words in map(self.encode, sentences):
            pieces, unknown = sum(map(len, words)), self.count_unknown(words)
            coverage.append(Coverage(len(words), pieces, unknown, windowed=pieces > self.room))
        return coverage

    def count_unknown(self, words: Iterable[Pieces]) -> int:
        return sum(piece == self.unknown for pieces in words for piece in pieces)

    def in_vocabulary(self, words: Sequence[str]) -> bool:
        """Whether each word is one vocabulary entry, lower-cased if the model is uncased."""
        # Some entries, such as "...", are ones that the tokenizer would split at punctuation.
        return all(
            (len(pieces) == 1 and pieces[0] != self.unknown)
            or (not self._space and (word.lower() if self._uncased else word) in self._vocabulary)
            for word, pieces in zip(words, self.encode(words), strict=True)
        )

    @cached_property
    def _vocabulary(self) -> set[str]:
        return set(self.wrapped.get_vocab())

    @cached_property
    def _uncased(self) -> bool:
        return self._split(["A"]) == self._split(["a"])

    def _split(self, texts: list[str]) -> list[Pieces]:
        encoded = self.wrapped(
            texts, add_special_tokens=False, split_special_tokens=True, verbose=False
        )
        return [tuple(pieces) for pieces in encoded["input_ids"]]

    def _mend(self, text: str, pieces: Pieces) -> Pieces:
        if not self._special.isdisjoint(pieces):
            # Some vocabularies hold `</s>` as an ordinary entry too: spell the word out.
            spelled = chain.from_iterable(self._split(list(text)))
            pieces = tuple(piece for piece in spelled if piece not in self._special)
        if pieces:
            return pieces
        return self._split(["_"])[0] if self.unknown is None else (self.unknown,)


def report_coverage(coverage: Sequence[Coverage]) -> None:
    pieces = sum(sentence.pieces for sentence in coverage)
    share = sum(sentence.unknown for sentence in coverage) / max(pieces, 1)
    log.info("%s pieces, %.1f%% of them unknown to the model", f"{pieces:,}", 100 * share)
    if share > HIGH_UNKNOWN_SHARE:
        log.warning(
            "%.0f%% of the pieces are unknown to the model: does it cover this language?",
            100 * share,
        )
    if windowed := sum(sentence.windowed for sentence in coverage):
        log.warning("%d sentence(s) exceed the model's window and are read in parts", windowed)
