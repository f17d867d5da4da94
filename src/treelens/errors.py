"""The errors that a user can mend."""

from collections.abc import Sequence
from typing import NamedTuple


class TreelensError(Exception):
    """A problem with the input or the settings. The message says what to do."""


class Fault(NamedTuple):
    line: int
    cause: str


class InputError(TreelensError):
    """Every fault found in one file, each with its line."""

    def __init__(self, source: str, faults: Sequence[Fault]) -> None:
        self.source = source
        self.faults = sorted(faults)
        super().__init__("\n".join(f"{source}:{line}: {cause}" for line, cause in self.faults))
