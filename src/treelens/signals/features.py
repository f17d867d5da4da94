"""Extracting, storing and opening any signal by its name."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, overload

from treelens.files import PathLike
from treelens.registry import find_signal
from treelens.signals.array_store import ArrayStore, array_writer
from treelens.signals.store import AttentionStore, ShardedStore, attention_writer

if TYPE_CHECKING:
    from treelens.signals.model import Model

Sentences = Sequence[Sequence[str]]


class OnDemand(Sequence[Any]):
    """A sequence whose items are read when asked for, so that they are never all in memory."""

    def __init__(self, read: Callable[[int], Any], numbers: Sequence[int]) -> None:
        self._read, self._numbers = read, numbers

    def __len__(self) -> int:
        return len(self._numbers)

    @overload
    def __getitem__(self, index: int) -> Any: ...
    @overload
    def __getitem__(self, index: slice) -> "OnDemand": ...
    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return OnDemand(self._read, self._numbers[index])
        return self._read(self._numbers[index])


def subset(features: Sequence[Any], numbers: Sequence[int]) -> OnDemand:
    return OnDemand(features.__getitem__, numbers)


def extract(
    signal: str, model: "Model", sentences: Sentences, layers: int | None = None
) -> Iterator[tuple[int, Any]]:
    return resolve_name(find_signal(signal).extract)(model, sentences, layers)


def open_store(signal: str, paths: Sequence[PathLike], sentences: Sentences) -> ShardedStore[Any]:
    return (AttentionStore if signal == "attention" else ArrayStore)(paths, sentences)


class _Parts:
    """Like a tuple of one sentence's features, each of which is read only if it is asked for."""

    def __init__(self, stores: Sequence[ShardedStore[Any]], number: int) -> None:
        self._stores, self._number = stores, number

    def __getitem__(self, place: int) -> Any:
        return self._stores[place][self._number]


def part_of(features: Sequence[Any], place: int) -> OnDemand:
    return OnDemand(lambda number: features[number][place], range(len(features)))


def joined(stores: Sequence[ShardedStore[Any]]) -> OnDemand:
    """A signal's features, from the stores of its parts."""
    numbers = range(len(stores[0]))
    if len(stores) == 1:
        return OnDemand(stores[0].__getitem__, numbers)
    return OnDemand(lambda number: _Parts(stores, number), numbers)


def store_signal(
    signal: str, model: "Model", sentences: Sentences, paths: Sequence[PathLike]
) -> None:
    """One pass of the model, into a file for each of the signal's parts."""
    parts = find_signal(signal).stored_as
    coverage = model.tokenizer.measure(sentences)
    with ExitStack() as stack:
        writers = [
            stack.enter_context(_writer(part)(path, model.info, sentences, coverage))
            for part, path in zip(parts, paths, strict=True)
        ]
        for number, features in extract(signal, model, sentences):
            for write, own in zip(writers, features if len(parts) > 1 else [features], strict=True):
                write(number, own)


def _writer(signal: str) -> Any:
    return attention_writer if signal == "attention" else array_writer


@contextmanager
def temporary_features(
    signal: str, model: "Model", sentences: Sentences, place: PathLike | None = None
) -> Iterator[OnDemand]:
    """Stored on disk for as long as the block runs."""
    parts = find_signal(signal).stored_as
    with TemporaryDirectory(prefix="treelens-", dir=place, ignore_cleanup_errors=True) as folder:
        paths = [Path(folder, f"selection.{part}") for part in parts]
        store_signal(signal, model, sentences, paths)
        stores = zip(parts, paths, strict=True)
        yield joined([open_store(part, [path], sentences) for part, path in stores])
