"""Compiling the decoders' inner loops."""

from typing import Any

from numba import njit


def compiled(function: Any) -> Any:
    """The machine code is kept on disk, unless numba finds no folder that it can write to."""
    try:
        return njit(cache=True)(function)
    except RuntimeError:
        return njit(function)
