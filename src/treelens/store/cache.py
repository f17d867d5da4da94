"""Keeping the arrays that a model gave, so that no input runs twice."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treelens.cache import Shelf, digest_of, size_limit

Arrays = Sequence[NDArray[Any]]
# A larger entry would push much else out, and its copies would raise the peak of memory.
_LARGEST_ENTRY = 2 * 10**8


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
    if prefix is None:
        yield from compute(list(range(count))) if count else ()
        return
    results, shared, missing = Shelf("results"), digest_of(prefix), []
    for number in range(count):
        entry = results.get(digest_of([shared, content_of(number)]))
        if entry is not None and suffices(arrays := _unpacked(entry)):
            yield number, arrays
        else:
            missing.append(number)
    for place, arrays in compute(missing) if missing else ():
        if sum(array.nbytes for array in arrays) <= min(size_limit(), _LARGEST_ENTRY):
            results.put(digest_of([shared, content_of(missing[place])]), _packed(arrays))
        yield missing[place], arrays
    results.trim()


def cached_once(key: Any, compute: Callable[[], Arrays]) -> Arrays:
    ((_, arrays),) = cached(key, 1, lambda _: None, lambda _: [(0, compute())])
    return arrays


def _packed(arrays: Arrays) -> bytes:
    stream = io.BytesIO()
    for array in arrays:
        np.save(stream, np.ascontiguousarray(array), allow_pickle=False)
    return stream.getvalue()


def _unpacked(entry: bytes) -> Arrays:
    stream, arrays = io.BytesIO(entry), []
    while stream.tell() < len(entry):
        arrays.append(np.load(stream, allow_pickle=False))
    return arrays
