"""Minimal pairs: BLiMP's JSON lines, or a table as a spreadsheet saves it."""

import csv
import json
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Set
from typing import Any, NamedTuple

from treelens.errors import Fault, InputError, TreelensError
from treelens.files import PathLike
from treelens.treebank.encoding import read_lines, source_name

_KEYS = ("sentence_good", "sentence_bad")


class MinimalPair(NamedTuple):
    good: str
    bad: str


def as_pair(good: Any, bad: Any) -> MinimalPair:
    for key, text in zip(_KEYS, (good, bad), strict=True):
        if not isinstance(text, str) or not text.strip():
            raise TreelensError(f"{key} is missing or empty")
    return MinimalPair(
        *(" ".join(unicodedata.normalize("NFC", sentence).split()) for sentence in (good, bad))
    )


def pair_from(given: Any) -> MinimalPair:
    """A record with the two keys, or a good sentence and then a bad one."""
    if isinstance(given, Mapping) and all(key in given for key in _KEYS):
        return as_pair(*(given[key] for key in _KEYS))
    if isinstance(given, Mapping):
        found = ", ".join(map(str, given))
        raise TreelensError(f"a pair needs the keys {' and '.join(_KEYS)}, and this has: {found}")
    if isinstance(given, Set) or not isinstance(given, Collection) or len(given) != 2:
        raise TreelensError(f"a pair is a good sentence and then a bad one, not {given!r:.60}")
    return as_pair(*given)


def read_pairs(path: PathLike) -> list[MinimalPair]:
    lines, source = read_lines(path), source_name(path)
    is_json = any(
        line.lstrip().startswith(('{"', "{ ", '[{"')) or line.strip() == "{" for line in lines
    )
    records = _json_records(lines) if is_json else _table_records(lines, source)
    pairs, faults = [], []
    for number, record in records:
        try:
            if isinstance(record, str):
                raise TreelensError(record)
            pairs.append(as_pair(*map(record.get, _KEYS)))
        except TreelensError as error:
            faults.append(Fault(number, str(error)))
    if faults:
        raise InputError(source, faults[:20])
    if not pairs:
        raise TreelensError(f"{source} is empty: it holds no pair")
    return pairs


# A line's number, and its fields or else why it has none.
_Records = Iterator[tuple[int, dict[str, Any] | str]]


def _json_records(lines: list[str]) -> _Records:
    for number, line in enumerate(lines, 1):
        try:
            record = json.loads(line) if line.strip() else None
        except (ValueError, RecursionError):
            record = ""
        if record is not None:
            yield number, record if isinstance(record, dict) else "the line is not one JSON object"


def _table_records(lines: list[str], source: str) -> _Records:
    if not any(map(str.strip, lines)):
        return
    # A title, or a spreadsheet's `sep=`, may stand above the header.
    start = next((n for n, line in enumerate(lines) if re.search("(?i)sentence.good", line)), 0)
    found = re.search("\t", lines[start]) or re.search("[;,]", lines[start])
    separator = found[0] if found else ","
    body = [f"{line}\n" for line in lines[start:]]
    try:
        rows = _split(body, delimiter=separator, strict=True, skipinitialspace=True)
    except csv.Error as error:
        if separator != "\t":
            raise TreelensError(f"{source} has a quotation mark out of place: {error}") from None
        # Typed between tabs, quotation marks are the sentence's own.
        rows = [(number, line.split("\t")) for number, line in enumerate(body, 1)]
    names = [re.sub(r"[ -]", "_", name.strip().lower()) for name in rows[0][1]]
    if any(names.count(key) != 1 for key in _KEYS):
        raise TreelensError(
            f"{source} must be JSON lines, or have one column each of {' and '.join(_KEYS)}"
        )
    for number, cells in rows[1:]:
        if any(cell.strip() for cell in cells[len(names) :]):
            yield start + number, f"too many columns: quote a sentence that holds {separator!r}"
        elif any(cell.strip() for cell in cells):
            yield start + number, dict(zip(names, cells, strict=False))


def _split(lines: list[str], **dialect: Any) -> list[tuple[int, list[str]]]:
    reader = csv.reader(lines, **dialect)
    return [(reader.line_num, row) for row in reader]
