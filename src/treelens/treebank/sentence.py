"""A sentence: its CoNLL-U comments and rows, kept whole."""

import hashlib
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Self

from conllu.parser import parse_comment_line

from treelens.errors import TreelensError

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(len(COLUMNS))
# A file's declaration of the standard columns rides along as a comment of its first sentence.
DECLARATION = f"# global.columns = {' '.join(COLUMNS)}"


@lru_cache(maxsize=2**12)
def _features_in(cell: str) -> dict[str, str]:
    return dict(part.split("=", 1) for part in cell.split("|") if "=" in part)


@dataclass(frozen=True)
class Sentence:
    """Words are the rows with an integer ID; multi-word tokens and empty nodes ride along."""

    # Tab-joined rather than split: a tenth of the memory.
    rows: tuple[str, ...]
    comments: tuple[str, ...] = ()
    extra_columns: tuple[str, ...] = ()

    @classmethod
    def from_words(cls, words: Sequence[str], comments: Iterable[str] = ()) -> Self:
        if not words:
            raise TreelensError("a sentence needs at least one word")
        for word in words:
            if not isinstance(word, str) or not word or any(c in word for c in "\t\n\r"):
                raise TreelensError(f"{word!r} is no word: give text without tabs or line ends")
        rows = (f"{number}\t{word}" + "\t_" * 8 for number, word in enumerate(words, 1))
        return cls(tuple(rows), tuple(comments))

    @cached_property
    def _word_places(self) -> Sequence[int]:
        rows = self.rows
        # Only a word's ID is a plain number, and words are numbered in order.
        if rows[-1].startswith(f"{len(rows)}\t"):
            return range(len(rows))
        return [place for place, row in enumerate(rows) if row[: row.index("\t")].isdigit()]

    def __len__(self) -> int:
        return len(self._word_places)

    def column(self, index: int) -> list[str]:
        rows = self.rows
        return [rows[place].split("\t", index + 1)[index] for place in self._word_places]

    @property
    def words(self) -> list[str]:
        return self.column(FORM)

    @property
    def upos(self) -> list[str]:
        return [tag.upper() for tag in self.column(UPOS)]

    @property
    def lemmas(self) -> list[str]:
        return self.column(LEMMA)

    @property
    def feats(self) -> list[dict[str, str]]:
        """Each word's features, such as `{"Number": "Sing"}`."""
        return [_features_in(cell).copy() for cell in self.column(FEATS)]

    @property
    def labels(self) -> list[str]:
        return self.column(DEPREL)

    @property
    def has_tree(self) -> bool:
        return "_" not in self.column(HEAD)

    @property
    def heads(self) -> list[int]:
        """The HEAD column: parents counted from 1, and 0 for the root."""
        heads = self.column(HEAD)
        if "_" in heads:
            raise TreelensError(f"the sentence {' '.join(self.words)[:60]!r} has no heads")
        return list(map(int, heads))

    def comment(self, key: str) -> str | None:
        """The value of the comment `# key = value`."""
        pairs = (pair for line in self.comments for pair in parse_comment_line(line))
        return next((value for name, value in pairs if name == key), None)

    def misc(self, key: str) -> list[str | None]:
        """Each word's value for `key` in MISC."""
        cells = (dict(p.partition("=")[::2] for p in cell.split("|")) for cell in self.column(MISC))
        return [cell.get(key) for cell in cells]

    def with_column(self, index: int, *columns: Iterable[object]) -> Self:
        """A copy with these values in the column `index`, and in any that follow it."""
        rows = list(self.rows)
        for place, *values in zip(self._word_places, *columns, strict=True):
            cells = rows[place].split("\t")
            cells[index : index + len(values)] = map(str, values)
            rows[place] = "\t".join(cells)
        return replace(self, rows=tuple(rows))

    def with_tree(self, heads: Iterable[int], labels: Iterable[str] | None = None) -> Self:
        """A copy with this tree. Without labels, arcs are `dep` and the root is `root`."""
        heads = list(heads)
        if labels is None:
            labels = ["dep" if head else "root" for head in heads]
        return self.with_column(HEAD, heads, labels)

    def with_misc(self, key: str, values: Sequence[str | None] | None) -> Self:
        """A copy with `key` set for each word, or removed where the value is None."""
        if values is None and f"{key}=" not in "".join(self.rows):
            return self
        cells = []
        for cell, value in zip(self.column(MISC), values or [None] * len(self), strict=True):
            kept = [p for p in cell.split("|") if p != "_" and not p.startswith(f"{key}=")]
            cells.append("|".join(kept if value is None else [*kept, f"{key}={value}"]) or "_")
        return self.with_column(MISC, cells)

    def with_comment(self, key: str, value: str | None) -> Self:
        """A copy with the comment `key` set, or removed if the value is None."""
        kept = [line for line in self.comments if not line.startswith(f"# {key} =")]
        added = [] if value is None else [f"# {key} = {value}"]
        return replace(self, comments=(*kept, *added))


def normal_words(sentence: Sentence) -> tuple[str, ...]:
    """The words in Unicode's composed form, for comparing text saved by different systems."""
    return tuple(unicodedata.normalize("NFC", word) for word in sentence.words)


def words_digest(sentences: Iterable[Sequence[str]]) -> str:
    """Identifies a text, so that what was stored for it is never laid over another."""
    text = "\n".join("\t".join(words) for words in sentences)
    return hashlib.sha256(text.encode()).hexdigest()
