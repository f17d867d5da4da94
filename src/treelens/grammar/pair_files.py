"""Files of minimal pairs, as they are published or as a spreadsheet saves them."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from treelens.errors import Fault, InputError, TreelensError, option
from treelens.files import PathLike
from treelens.grammar.minimal_pairs import (
    MinimalPair,
    as_pair,
    find_columns,
    pair_of_record,
    refusal,
)
from treelens.options.grammar import PairFormat
from treelens.treebank.encoding import read_lines, source_name

_SEPARATORS = "\t;,"
# A title, or a spreadsheet's `sep=`, may stand above the header.
_LINES_ABOVE_HEADER = 10
_MARKED = re.compile(r'"?(true|false)"?\s*([\t;,])', re.IGNORECASE)
# Each pair's line, and what makes the pair or raises the reason why there is none.
_Entries = Iterator[tuple[int, Callable[[], MinimalPair]]]


def read_pairs(path: PathLike, pair_format: PairFormat | None = None) -> list[MinimalPair]:
    return parse_pairs(read_lines(path), source_name(path), pair_format or PairFormat())


def parse_pairs(lines: list[str], source: str, pair_format: PairFormat) -> list[MinimalPair]:
    pairs, faults = [], []
    for number, make in _entries(lines, source, pair_format):
        try:
            pairs.append(make())
        except TreelensError as error:
            faults.append(Fault(number, str(error)))
    if faults:
        raise InputError(source, faults[:20])
    if not pairs:
        raise TreelensError(f"{source} is empty: it holds no pair")
    return pairs


def _entries(lines: list[str], source: str, pair_format: PairFormat) -> _Entries:
    filled = [(number, line) for number, line in enumerate(lines, 1) if line.strip(" \t;,")]
    if not filled:
        return iter(())
    if any(re.match(r'\s*(\[?\s*\{\s*"|\{\s*$)', line) for _, line in filled):
        return _from_json(filled, source, pair_format)
    for start, line in filled[:_LINES_ABOVE_HEADER]:
        for separator in _SEPARATORS:
            if find_columns(pair_format, _cells(line, separator)):
                return _from_table(lines, start - 1, separator, source, pair_format)
    if any(_MARKED.match(line) for _, line in filled[:2]):
        return _from_marked_lines(filled)
    if pair_format.layout:
        return _from_plain_lines(filled, pair_format.layout)
    header = next((line for _, line in filled if not line.startswith("sep=")), "")
    names = max((_cells(header, separator) for separator in _SEPARATORS), key=len)
    raise TreelensError(
        f"{refusal(pair_format, source, names)} If it has no header, and a sentence on each line, "
        f"say which comes first: {option('layout', 'good-first')} or bad-first."
    )


def _cells(line: str, separator: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=separator, skipinitialspace=separator != "\t"))
    return [line]


def _refuse(cause: str) -> MinimalPair:
    raise TreelensError(cause)


def _from_json(lines: list[tuple[int, str]], source: str, pair_format: PairFormat) -> _Entries:
    records: Iterable[tuple[int, Any]] = ((number, _parsed(line)) for number, line in lines)
    if lines[0][1].lstrip().startswith("["):
        whole = _parsed("\n".join(line for _, line in lines))
        records = enumerate(whole, 1) if isinstance(whole, list) else records
    columns = None
    for number, record in records:
        if not isinstance(record, dict):
            yield number, partial(_refuse, "the line is not one JSON object")
            continue
        columns = find_columns(pair_format, list(record)) or columns
        if columns is None:
            raise InputError(source, [Fault(number, refusal(pair_format, "a pair", list(record)))])
        yield number, partial(pair_of_record, record, *columns)


def _parsed(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)


def _from_table(
    lines: list[str], start: int, separator: str, source: str, pair_format: PairFormat
) -> _Entries:
    body = [f"{line}\n" for line in lines[start:]]
    reader = csv.reader(body, delimiter=separator, strict=True, skipinitialspace=True)
    try:
        rows = [(reader.line_num, row) for row in reader]
    except csv.Error as error:
        if separator != "\t":
            raise TreelensError(f"{source} has a quotation mark out of place: {error}") from None
        rows = []
    # Typed between tabs, quotation marks are the sentence's own.
    if not rows:
        rows = [(number, line[:-1].split("\t")) for number, line in enumerate(body, 1)]
    names = [name.strip() for name in rows[0][1]]
    columns = find_columns(pair_format, names)
    if columns is None:
        raise TreelensError(refusal(pair_format, source, names))
    for number, cells in rows[1:]:
        if any(cell.strip() for cell in cells[len(names) :]):
            cause = f"too many columns: quote a sentence that holds {separator!r}"
            yield start + number, partial(_refuse, cause)
        elif any(cell.strip() for cell in cells):
            record = {name: cell.strip() for name, cell in zip(names, cells, strict=False) if name}
            yield start + number, partial(pair_of_record, record, *columns)


def _from_marked_lines(lines: list[tuple[int, str]]) -> _Entries:
    """CLAMS: a line marked True, and then one or more marked False."""
    good, unanswered = None, None
    for number, line in lines:
        marked = _MARKED.match(line)
        if not marked:
            if number != lines[0][0]:
                yield number, partial(_refuse, "the line starts with neither True nor False")
            continue
        sentence = line[marked.end() :].strip().rstrip(marked[2])
        if marked[2] != "\t" or re.fullmatch(r'"([^"]|"")*"', sentence):
            sentence = marked[2].join(_cells(sentence, marked[2]))
        if "\t" in sentence:
            yield number, partial(_refuse, "the line has more than a mark and a sentence")
        elif marked[1].lower() == "true":
            if unanswered:
                yield unanswered, partial(_refuse, "no False line follows this True line")
            good, unanswered = sentence, number
        elif good is None:
            yield number, partial(_refuse, "no True line stands before this False line")
        else:
            unanswered = None
            yield number, partial(as_pair, good, sentence)
    if unanswered:
        yield unanswered, partial(_refuse, "no False line follows this True line")


def _from_plain_lines(lines: list[tuple[int, str]], layout: str) -> _Entries:
    """Sentences in turn: one on each line, or two with a tab between them."""
    if all("\t" in line.strip() for _, line in lines):
        groups = [(number, line.strip().split("\t")) for number, line in lines]
    else:
        twos = (lines[place : place + 2] for place in range(0, len(lines), 2))
        groups = [(two[0][0], [line for _, line in two]) for two in twos]
    for number, sentences in groups:
        if len(sentences) == 2:
            good, bad = sentences if layout == "good-first" else reversed(sentences)
            yield number, partial(as_pair, good, bad)
        else:
            yield number, partial(_refuse, f"a pair has two sentences, not {len(sentences)}")
