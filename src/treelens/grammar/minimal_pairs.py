"""A minimal pair: a good sentence, a bad one, and whatever else its file says of it."""

import json
import unicodedata
from collections.abc import Collection, Mapping, Sequence, Set
from contextlib import suppress
from typing import Any, NamedTuple

from treelens.errors import TreelensError, option
from treelens.options.grammar import PairFormat

KEYS = ("sentence_good", "sentence_bad")
# The good and the bad column of BLiMP, of TurBLiMP and JBLiMP, of MultiBLiMP, and of RuBLiMP.
# A source is not good in every corpus, so RuBLiMP's names count only beside its `PID`.
_PUBLISHED = (
    KEYS,
    ("good_sentence", "bad_sentence"),
    ("sen", "wrong_sen"),
    ("source_sentence", "target_sentence", "pid"),
)
_SPANS = ("target", "controller")
Span = tuple[int, int]


class MinimalPair(NamedTuple):
    good: str
    bad: str
    columns: Mapping[str, Any] = {}

    def span(self, name: str) -> Span | None:
        """Of the `target` or the `controller`, in the characters of the good sentence."""
        return next(iter(_spans(self.columns.get(name), self.good)), None)

    @property
    def attractor_spans(self) -> list[Span]:
        return _spans(self.columns.get("attractor_spans"), self.good)

    def text(self, name: str) -> str:
        """A column as text, which is empty if the pair has no value there."""
        value = self.columns.get(name)
        return "" if value is None or value != value else str(value).strip()

    @property
    def values(self) -> tuple[str, str]:
        """The right and the wrong value of the pair's feature; empty where its file has none."""
        return self.text("value"), self.text("bad_value")


def _both_options() -> str:
    return f"{option('good', 'COLUMN')} and {option('bad', 'COLUMN')}"


def plain_name(name: str) -> str:
    return name.strip().lower().replace(" ", "_").replace("-", "_")


def as_pair(good: Any, bad: Any, columns: Mapping[str, Any] | None = None) -> MinimalPair:
    """With composed characters and single spaces; its spans are moved to match."""
    for key, text in zip(KEYS, (good, bad), strict=True):
        if not isinstance(text, str) or not text.strip():
            raise TreelensError(f"{key} is missing or empty")
    columns = dict(columns or {})
    if tidy(good) != good:
        for name in (*_SPANS, "attractor_spans"):
            if spans := _spans(columns.get(name), good):
                moved = [[len(tidy(good[:a] + "x")) - 1, len(tidy(good[:b]))] for a, b in spans]
                columns[name] = moved[0] if name in _SPANS else moved
    return MinimalPair(tidy(good), tidy(bad), columns)


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _spans(value: Any, text: str) -> list[Span]:
    """Other files may use these names for other things, which are then no spans."""
    with suppress(ValueError, TypeError, IndexError, KeyError, RecursionError):
        value = json.loads(value) if isinstance(value, str) else value
        spans = [(int(a), int(b)) for a, b in (value if hasattr(value[0], "__len__") else [value])]
        return [(start, end) for start, end in spans if 0 <= start < end <= len(text)]
    return []


def pair_of_record(record: Mapping[str, Any], good: str, bad: str) -> MinimalPair:
    others = {name: value for name, value in record.items() if name not in (good, bad)}
    return as_pair(record.get(good), record.get(bad), others)


def pair_from(given: Any, pair_format: PairFormat) -> MinimalPair:
    """A record with named sentences, or a good sentence and then a bad one."""
    if isinstance(given, MinimalPair):
        return given
    if isinstance(given, Mapping):
        record = {str(name): value for name, value in given.items()}
        if columns := find_columns(pair_format, list(record)):
            return pair_of_record(record, *columns)
        raise TreelensError(refusal(pair_format, "a pair", list(record)))
    if isinstance(given, Set) or not isinstance(given, Collection) or len(given) != 2:
        raise TreelensError(f"a pair is a good sentence and then a bad one, not {given!r:.60}")
    first, second = given
    return as_pair(second, first) if pair_format.layout == "bad-first" else as_pair(first, second)


def find_columns(pair_format: PairFormat, names: Sequence[str]) -> tuple[str, str] | None:
    plain = list(map(plain_name, names))
    good, bad = pair_format.good, pair_format.bad
    for wanted in [(plain_name(good), plain_name(bad))] if good and bad else _PUBLISHED:
        if all(plain.count(name) == 1 for name in wanted):
            return names[plain.index(wanted[0])], names[plain.index(wanted[1])]
    return None


def refusal(pair_format: PairFormat, source: str, names: Sequence[str]) -> str:
    wanted = " and ".join(
        (pair_format.good, pair_format.bad) if pair_format.good and pair_format.bad else KEYS
    )
    return (
        f"{source} must have one column each of {wanted}, and has: "
        f"{', '.join(names)[:300]}. Name the two with {_both_options()}."
    )
