"""Sequences whose items are read when asked for, so that they are never all in memory."""

from collections.abc import Callable, Sequence
from typing import Any


class OnDemand(Sequence[Any]):
    def __init__(self, read: Callable[[int], Any], numbers: Sequence[int]) -> None:
        self._read, self._numbers = read, numbers

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return OnDemand(self._read, self._numbers[index])
        return self._read(self._numbers[index])


def subset(features: Sequence[Any], numbers: Sequence[int]) -> OnDemand:
    return OnDemand(features.__getitem__, numbers)


def mapped(change: Callable[[Any], Any], items: Sequence[Any]) -> OnDemand:
    return OnDemand(lambda number: change(items[number]), range(len(items)))


def part_of(features: Sequence[Any], place: int) -> OnDemand:
    return mapped(lambda parts: parts[place], features)


def zipped(stores: Sequence[Any]) -> OnDemand:
    """For each sentence, its features in each store. Only a part that is asked for is read."""
    return mapped(lambda number: mapped(lambda store: store[number], stores), range(len(stores[0])))
