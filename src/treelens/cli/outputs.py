"""A command's outputs: refusing one that would fail or destroy an input, and writing them."""

import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from treelens.cli.shared import print_json
from treelens.errors import TreelensError
from treelens.files import PathLike, compression_of, picture_format, require_writable


def protect_inputs(
    outputs: Sequence[str | None],
    inputs: Iterable[PathLike | None],
    pictures: Sequence[str | None] = (),
) -> None:
    """An input may be a file, `-` for standard input, or a model's folder."""
    from treelens.models.model_files import defining_files

    targets = [output for output in (*outputs, *pictures) if output and output != "-"]
    if len({os.path.realpath(target) for target in targets}) < len(targets):
        raise TreelensError(f"two outputs are the same file, {targets[0]}")
    sources: list[PathLike] = []
    for given in filter(None, inputs):
        folder = Path(given).expanduser()
        sources += defining_files(folder) if folder.is_dir() else [given]
    for target in targets:
        for source in sources:
            if Path(target).is_file() and _is_same_file(target, source):
                name = "on standard input" if source == "-" else source
                raise TreelensError(
                    f"cannot write {target}: it is the input {name}, which would be lost. Choose "
                    "another name."
                )
        require_writable(target)
        (picture_format if target in pictures else compression_of)(target)


def deliver(
    result: Any,
    output: str | None,
    plot: str | None = None,
    as_json: bool = False,
    table: str | None = None,
) -> None:
    """An output of `-` takes the place of what would be printed."""
    if output:
        result.save(output)
    if table:
        result.save_tables(table)
    if plot:
        result.plot(plot)
    if output == "-":
        return
    if as_json:
        print_json(result.to_json())
    else:
        print(result)


def _is_same_file(target: str, source: PathLike) -> bool:
    with suppress(OSError, ValueError):
        status = os.fstat(sys.stdin.fileno()) if source == "-" else os.stat(source)
        return os.path.samestat(os.stat(target), status)
    return False
