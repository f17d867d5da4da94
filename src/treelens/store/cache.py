"""A bounded cache of what models gave, by content, which several processes may share."""

import io
import logging
import os
import shutil
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import diskcache
import numpy as np
from numpy.typing import NDArray

from treelens.defaults import CACHE_GIGABYTES
from treelens.errors import TreelensError
from treelens.machine import cache_folder
from treelens.memo import digest_of

log = logging.getLogger(__name__)

Arrays = Sequence[NDArray[Any]]
_turned_off: set[Path] = set()


def results_folder() -> Path:
    return cache_folder() / "results"


def size_limit() -> int:
    """In bytes."""
    given = os.environ.get("TREELENS_CACHE_GB") or CACHE_GIGABYTES
    with suppress(ValueError, OverflowError):
        if float(given) >= 0:
            return int(float(given) * 1e9)
    raise TreelensError(f"TREELENS_CACHE_GB must be a number of gigabytes, not {given!r}")


def cached(
    prefix: Any,
    count: int,
    content_of: Callable[[int], Any],
    compute: Callable[[list[int]], Iterable[tuple[int, Arrays]]],
    suffices: Callable[[Arrays], bool] = lambda arrays: True,
) -> Iterator[tuple[int, Arrays]]:
    """Each of `count` items' number and arrays: first those in the cache, then the others.

    prefix: all that the items' results depend on alike; None skips the cache
    content_of: from an item's number, what else its result depends on
    compute: from the numbers of the missing items, each one's place among them and its arrays
    """
    missing = []
    shared = digest_of(prefix)
    with _Cache(is_on=prefix is not None) as cache:
        for number in range(count):
            arrays = cache.get(digest_of([shared, content_of(number)])) if cache.is_on else None
            if arrays is not None and suffices(arrays):
                yield number, arrays
            else:
                missing.append(number)
        for place, arrays in compute(missing) if missing else ():
            if cache.is_on:
                cache.put(digest_of([shared, content_of(missing[place])]), arrays)
            yield missing[place], arrays


def cached_once(
    key: Any, compute: Callable[[], Arrays], on_hit: Callable[[], None] = lambda: None
) -> Arrays:
    """As `cached`, for one item."""
    with _Cache(is_on=key is not None) as cache:
        if cache.is_on and (arrays := cache.get(digest_of(key))) is not None:
            on_hit()
            return arrays
        arrays = compute()
        if cache.is_on:
            cache.put(digest_of(key), arrays)
        return arrays


def usage() -> tuple[int, int]:
    """How many entries there are, and their bytes."""
    if results_folder().is_dir():
        with _Cache() as cache, cache.turning_off_on_failure():
            if cache.is_on:
                return len(cache.entries), cache.entries.volume()
    return 0, 0


def clear() -> None:
    for folder in (results_folder(), cache_folder() / "facts"):
        with suppress(FileNotFoundError):
            shutil.rmtree(folder)
    _turned_off.clear()


class _Cache:
    """No failure of it is a failure of the work. Entries are plain arrays, never pickles."""

    def __init__(self, is_on: bool = True) -> None:
        self._folder = results_folder()
        self.is_on = is_on and self._folder not in _turned_off
        if self.is_on:
            with self.turning_off_on_failure():
                self.entries = self._open()

    def _open(self) -> diskcache.Cache:
        options = {"size_limit": size_limit(), "eviction_policy": "least-recently-stored"}
        try:
            return diskcache.Cache(self._folder, **options)
        except sqlite3.DatabaseError as error:
            if not _is_damaged_index(error):
                raise
            shutil.rmtree(self._folder, ignore_errors=True)
            return diskcache.Cache(self._folder, **options)

    def __enter__(self) -> "_Cache":
        return self

    def __exit__(self, *_: Any) -> None:
        if self.is_on:
            with self.turning_off_on_failure():
                self.entries.cull()
                self.entries.close()

    @contextmanager
    def turning_off_on_failure(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, diskcache.Timeout) as error:
            self.is_on = False
            if _is_damaged_index(error):
                shutil.rmtree(self._folder, ignore_errors=True)  # the next call starts a new one
            elif self._folder not in _turned_off:
                _turned_off.add(self._folder)
                log.warning("the cache in %s is off, as it cannot be used: %s", self._folder, error)

    def get(self, key: str) -> Arrays | None:
        with self.turning_off_on_failure():
            entry = self.entries.get(key)
            if isinstance(entry, bytes) and entry[:4] == _checksum(key, entry[4:]):
                stream, arrays = io.BytesIO(entry), []
                stream.seek(4)
                while stream.tell() < len(entry):
                    arrays.append(np.load(stream, allow_pickle=False))
                return arrays
        return None

    def put(self, key: str, arrays: Arrays) -> None:
        # A larger entry would push much else out, and its copies would raise the peak of memory.
        if sum(array.nbytes for array in arrays) > min(self.entries.size_limit, 2 * 10**8):
            return
        stream = io.BytesIO()
        for array in arrays:
            np.save(stream, np.ascontiguousarray(array), allow_pickle=False)
        content = stream.getvalue()
        with self.turning_off_on_failure():
            self.entries.set(key, _checksum(key, content) + content)


def _checksum(key: str, content: bytes) -> bytes:
    return zlib.crc32(content, zlib.crc32(key.encode())).to_bytes(4)


def _is_damaged_index(error: Exception) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
