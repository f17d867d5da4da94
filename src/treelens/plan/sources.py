"""Where each treebank file comes from."""

import csv
import os
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from treelens.cache import remembered
from treelens.errors import TreelensError
from treelens.files import sha256
from treelens.home import HOME
from treelens.treebank.encoding import read_text

# What `treelens init` writes in place of a treebank that it does not know.
TO_FILL_IN = "FILL-IN.conllu"


class Source(NamedTuple):
    """One file. A UD file is named `<tag>/UD_<Name>/<file>`; the user's own, by its path."""

    name: str
    is_ud: bool
    local: Path | None
    pinned: str | None
    licence: str

    @property
    def digest(self) -> str | None:
        """What its content will be, as far as is known before a download."""
        return _sha256(self.local, self.local.stat().st_mtime_ns) if self.local else self.pinned


@cache
def _sha256(path: Path, _modified: int) -> str:
    return sha256(path)


@cache
def known_files() -> dict[str, dict[str, str]]:
    with open(HOME / "resources/treebanks.tsv", encoding="utf-8") as file:
        return {row["path"]: row for row in csv.DictReader(file, delimiter="\t")}


def resolve_sources(treebank: Mapping[str, Any], language: str, ud_dir: str | None) -> list[Source]:
    licence = treebank.get("licence")
    if "files" in treebank:
        return [
            Source(name, False, _users_file(name), None, licence or "not stated")
            for name in treebank["files"]
        ]
    folder = f"UD_{treebank['name'].removeprefix('UD_')}"
    tag = f"r{treebank['tag']}" if treebank["tag"][0].isdigit() else treebank["tag"]
    stem = f"{treebank.get('code', re.split('[-_]', language)[0])}_{folder.split('-')[1].lower()}"
    sums = treebank.get("sha256") or [None] * len(treebank["splits"])
    if len(sums) != len(treebank["splits"]):
        raise TreelensError(f"config: {treebank['name']} needs one sha256 for each split")
    sources = []
    for split, given in zip(treebank["splits"], sums, strict=True):
        same = (p for p in known_files() if p.startswith(f"{tag}/{folder}/"))
        name = next((p for p in same if p.endswith(f"-ud-{split}.conllu")), None)
        known = known_files().get(name or "", {})
        pinned = given or known.get("sha256")
        local = _local_copy(ud_dir, tag, folder, split, pinned)
        name = name or f"{tag}/{folder}/{stem}-ud-{split}.conllu"
        stated = licence or known.get("licence", "see the treebank's LICENSE.txt")
        sources.append(Source(name, True, local, pinned, stated))
    return sources


def _users_file(name: str) -> Path:
    if name == TO_FILL_IN:
        raise TreelensError(f"config: replace each {TO_FILL_IN} with the path of your treebank")
    path = Path(name).expanduser()
    bundled = [HOME / path] if path.parts[:1] == ("resources",) else []
    found = next((candidate for candidate in (path, *bundled) if candidate.is_file()), None)
    if found is None:
        raise TreelensError(f"config: the treebank file {name} does not exist")
    return found


def _local_copy(
    ud_dir: str | None, tag: str, folder: str, split: str, pinned: str | None
) -> Path | None:
    given = ud_dir or os.environ.get("TREELENS_UD_DIR")
    if not given:
        return None
    root = Path(given).expanduser().resolve()
    if not root.is_dir():
        raise TreelensError(f"the local copy of UD, {given}, is not a folder")
    release = f"ud-treebanks-v{tag.removeprefix('r')}"
    pattern = f"{folder}/*-ud-{split}.conllu"
    for place in (root / tag, root / release):
        if found := sorted(place.glob(pattern)):
            return found[0]
    # An unpacked release holds one tag, which only its name or a checksum can show.
    for path in sorted(root.glob(pattern)):
        if root.name in (tag, release):
            return path
        if sha256(path) == pinned if pinned else not root.name.startswith("ud-treebanks-v"):
            return path
    return None


@cache
def sentence_lengths(path: Path) -> list[int]:
    """A quick count, for sizing jobs. A broken file is left for its own job to report."""

    def count() -> list[int]:
        lengths: list[int] = []
        for number in re.findall(r'(?:^|[\r\n])\ufeff?"?(\d+)["\t ]', read_text(path)):
            if number == "1":
                lengths.append(0)
            if lengths:
                lengths[-1] += 1
        return lengths

    try:
        return remembered(["lengths", _sha256(path, path.stat().st_mtime_ns)], count)
    except TreelensError:
        return []
