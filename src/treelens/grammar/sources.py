"""From what a user names (suites, files, folders, or sentences) to pairs."""

import difflib
import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from treelens.errors import TreelensError
from treelens.files import PathLike
from treelens.grammar.minimal_pairs import MinimalPair, pair_from
from treelens.grammar.pair_files import parse_pairs
from treelens.grammar.suites import SUITES, cached_paradigm, known_paradigms, paradigms_named
from treelens.grammar.syntaxgym import SuiteItem, is_suite, suite_items
from treelens.options.grammar import PairFormat
from treelens.treebank.encoding import read_lines, source_name

Pairs: TypeAlias = (
    PathLike | Iterable[PathLike | tuple[str, str] | Mapping[str, Any]] | pd.DataFrame
)
Items: TypeAlias = list[MinimalPair] | list[SuiteItem]

GIVEN = "given"
_EXTENSIONS = r"\.(jsonl?|[ct]sv|txt)(\.(gz|xz|bz2|zst))?$"
_NO_DATA = re.compile(r"\.|readme|licen[sc]e|sha\d+sums", re.IGNORECASE)


def read_sources(given: Pairs, pair_format: PairFormat) -> dict[str, Items]:
    """By file. Pairs that are given as sentences come under `given`."""
    given = getattr(given, "frame", given)
    if isinstance(given, pd.DataFrame):
        given = given.to_dict("records")
    if isinstance(given, str | os.PathLike | Mapping):
        given = [given]
    if not isinstance(given, Iterable) or isinstance(given, bytes):
        raise TreelensError(f"give a list of pairs here, not {given!r:.60}")
    found: dict[str, Any] = {}
    for entry in given:
        if isinstance(entry, str | os.PathLike):
            found |= _read_named(str(entry), pair_format)
        else:
            found.setdefault(GIVEN, []).append(pair_from(entry, pair_format))
    if not found:
        raise TreelensError("no pairs were given")
    return found


def files_named(name: str) -> list[Path]:
    """The user's file, or a folder's files of pairs."""
    path = Path(name).expanduser()
    if not path.is_dir():
        return [path]
    files = sorted(file for file in path.iterdir() if re.search(_EXTENSIONS, file.name.lower()))
    return [file for file in files if not _NO_DATA.match(file.name)]


def _read_named(name: str, pair_format: PairFormat) -> Iterator[tuple[str, Items]]:
    path = Path(name).expanduser()
    if not path.exists() and name != "-":
        if not (paradigms := paradigms_named(name)):
            close = difflib.get_close_matches(name, [*SUITES, *known_paradigms()], n=1)
            hint = f" Did you mean {close[0]}?" if close else ""
            raise TreelensError(f"cannot read {name}: it is no file, suite or paradigm.{hint}")
        yield from ((each, read_file(cached_paradigm(each), PairFormat())) for each in paradigms)
    elif not path.is_dir():
        yield name, read_file(path, pair_format)
    elif files := files_named(name):
        # Beside SyntaxGym's suites there may be tables of results.
        suites = [file for file in files if file.suffix == ".json" and _suite_in(read_lines(file))]
        chosen = suites if len(suites) > len(files) / 2 else files
        yield from ((str(file), read_file(file, pair_format)) for file in chosen)
    else:
        raise TreelensError(f"the folder {name} holds no .jsonl, .json, .csv, .tsv or .txt file")


def read_file(path: PathLike, pair_format: PairFormat) -> Items:
    lines, source = read_lines(path), source_name(path)
    suite = _suite_in(lines)
    return suite_items(suite, source) if suite else parse_pairs(lines, source, pair_format)


def _suite_in(lines: list[str]) -> dict[str, Any] | None:
    with suppress(ValueError, RecursionError):
        if is_suite(content := json.loads("\n".join(lines))):
            return content
    return None


def only_pairs(files: Mapping[str, Items]) -> dict[str, list[MinimalPair]]:
    for name, items in files.items():
        if not isinstance(items[0], MinimalPair):
            raise TreelensError(f"{name} is a SyntaxGym suite, which only `judge` takes")
    return dict(files)  # type: ignore[arg-type]


def by_paradigm(files: Mapping[str, Items], apart: bool = True) -> dict[str, Items]:
    """A pair's paradigm is its `UID` or `PID`, or else its file.

    With `apart`, two files' paradigms of one name stay apart, under the files' names.
    """
    stems = {name: re.sub(_EXTENSIONS, "", Path(name).name, flags=re.IGNORECASE) for name in files}
    repeated = {stem for stem, count in Counter(stems.values()).items() if count > 1}
    groups: dict[tuple[str, str], Any] = {}
    for name, items in files.items():
        file = name if stems[name] in repeated else stems[name]
        for item in items:
            named = isinstance(item, MinimalPair) and (item.text("UID") or item.text("PID"))
            groups.setdefault((file, named or file), []).append(item)
    counts = Counter(paradigm for _, paradigm in groups)
    found: dict[str, Any] = {}
    for (file, paradigm), items in groups.items():
        name = f"{file}/{paradigm}" if apart and counts[paradigm] > 1 else paradigm
        found.setdefault(name, []).extend(items)
    return found
