"""A bounded cache on disk, by content, which several processes may share.

It holds only bytes, so reading it runs no code. No failure of it is a failure of the work.
"""

import hashlib
import json
import logging
import os
import shutil
import sqlite3
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import diskcache

from treelens.defaults import CACHE_GIGABYTES
from treelens.errors import TreelensError
from treelens.machine import cache_folder

_turned_off: set[Path] = set()
log = logging.getLogger(__name__)


class _BytesOnly(diskcache.Disk):
    """diskcache would unpickle any entry that says it is a pickle."""

    def fetch(self, mode: int, filename: str, value: Any, read: bool) -> Any:
        is_pickle = mode == diskcache.core.MODE_PICKLE
        return None if is_pickle else super().fetch(mode, filename, value, read)


def digest_of(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, default=str).encode()).hexdigest()[:32]


def size_limit() -> int:
    """The most bytes that the cache may hold."""
    given = os.environ.get("TREELENS_CACHE_GB") or CACHE_GIGABYTES
    with suppress(ValueError, OverflowError):
        if float(given) >= 0:
            return int(float(given) * 1e9)
    raise TreelensError(f"TREELENS_CACHE_GB must be a number of gigabytes, not {given!r}")


class Shelf:
    """One folder of the cache: `results` of models, or small `facts` about files."""

    def __init__(self, name: str) -> None:
        self.folder = cache_folder() / name

    def get(self, key: str) -> bytes | None:
        entry = self._use(lambda entries: entries.get(key))
        is_whole = isinstance(entry, bytes) and entry[:4] == _checksum(key, entry[4:])
        return entry[4:] if is_whole else None

    def put(self, key: str, content: bytes) -> None:
        self._use(lambda entries: entries.set(key, _checksum(key, content) + content))

    def usage(self) -> tuple[int, int]:
        """How many entries there are, and their bytes."""
        counted = self.folder.is_dir() and self._use(lambda held: (len(held), held.volume()))
        return counted or (0, 0)

    def trim(self) -> None:
        self._use(lambda entries: entries.cull())

    def clear(self) -> None:
        _open.cache_clear()
        _turned_off.discard(self.folder)
        with suppress(FileNotFoundError):
            shutil.rmtree(self.folder)

    def _use(self, action: Callable[[diskcache.Cache], Any]) -> Any:
        if self.folder in _turned_off:
            return None
        try:
            return action(_open(self.folder, size_limit()))
        except (OSError, sqlite3.Error, diskcache.Timeout) as error:
            _turned_off.add(self.folder)
            if self.folder.name == "results":
                advice = "If it is damaged, run `treelens cache --clear`."
                log.warning("the cache in %s cannot be used: %s. %s", self.folder, error, advice)
            return None


@cache
def _open(folder: Path, limit: int) -> diskcache.Cache:
    return diskcache.Cache(folder, disk=_BytesOnly, size_limit=limit)


def _checksum(key: str, content: bytes) -> bytes:
    return zlib.crc32(content, zlib.crc32(key.encode())).to_bytes(4)


def remembered(key: list[Any], compute: Callable[[], Any]) -> Any:
    """A small fact about a file, such as its digest, which is worked out only once."""
    facts, name = Shelf("facts"), digest_of(key)
    if (stored := facts.get(name)) is not None:
        return json.loads(stored)
    fact = compute()
    facts.put(name, json.dumps(fact).encode())
    return fact
