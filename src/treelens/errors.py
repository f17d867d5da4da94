"""The errors that a user can mend, and how messages look."""

import logging
from collections.abc import Sequence
from contextvars import ContextVar
from typing import NamedTuple

# Whether the user is typing flags, or else writing Python's keywords or the config's keys.
speaks_flags: ContextVar[bool] = ContextVar("speaks_flags", default=False)


def option(name: str, value: object = True) -> str:
    """As the user would write it: `--gold-root` in a shell, and `gold_root=True` in Python."""
    if not speaks_flags.get():
        return f"{name}={value!r}"
    return f"--{name.strip('_').replace('_', '-')}" + ("" if value is True else f" {value}")


class TreelensError(Exception):
    """A problem with the input or the settings. The message says what to do."""


class Unanswerable(TreelensError):
    """The input is sound, but the question cannot be asked of it. A study says why, and goes on."""


class Fault(NamedTuple):
    line: int
    cause: str


class InputError(TreelensError):
    """Every fault found in one file, each with its line."""

    def __init__(self, source: str, faults: Sequence[Fault]) -> None:
        self.source = source
        self.faults = sorted(faults)
        super().__init__("\n".join(f"{source}:{line}: {cause}" for line, cause in self.faults))


class LevelFormatter(logging.Formatter):
    """A bare message, which says so if it is a warning."""

    def __init__(self, prefix: str = "") -> None:
        super().__init__()
        self._prefix = prefix

    def format(self, record: logging.LogRecord) -> str:
        level = "warning: " if record.levelno == logging.WARNING else ""
        return self._prefix + level + record.getMessage()
