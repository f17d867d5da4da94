"""Writing files so that a failure damages nothing, and the versioned JSON formats."""

import glob
import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from treelens.errors import TreelensError

PathLike: TypeAlias = str | os.PathLike[str]


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block succeeds."""
    if Path(path).is_dir():
        raise TreelensError(f"cannot write {path}: it is a folder")
    if Path(path).exists() and not Path(path).is_file():
        yield Path(path)  # a pipe or a device cannot be replaced
        return
    target = Path(path).resolve()
    scratch = target.with_name(f".{target.name}.partial-{os.getpid()}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        for left_by_a_kill in target.parent.glob(f".{glob.escape(target.name)}.partial-*"):
            left_by_a_kill.unlink(missing_ok=True)
        try:
            yield scratch
            if target.exists():
                shutil.copymode(target, scratch)
            os.replace(scratch, target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        if error.errno is None:
            raise
        raise TreelensError(f"cannot write {path}: {error.strerror}") from error


def write_text(path: PathLike, text: str) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: PathLike, content: Any) -> None:
    write_text(path, json.dumps(content, ensure_ascii=False) + "\n")


def read_json(path: PathLike) -> Any:
    return json.loads(Path(path).read_bytes())


def sha256(path: PathLike) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def parse_versioned(data: bytes, source: PathLike, kind: str, version: int) -> dict[str, Any]:
    """Parse a JSON object that declares itself `treelens-<kind>`, of `version` or older."""
    try:
        content = json.loads(data)
    except (ValueError, RecursionError):
        raise TreelensError(f"{source} is truncated, or is not a treelens {kind} file") from None
    if not isinstance(content, dict) or content.get("format") != f"treelens-{kind}":
        raise TreelensError(f"{source} is not a treelens {kind} file")
    found = content.get("version")
    if not isinstance(found, int) or found < 1:
        raise TreelensError(f"{source} is damaged: it has no format version")
    if found > version:
        raise TreelensError(
            f"{source} has the newer {kind} format version {found}, and this treelens reads up "
            f"to version {version}: upgrade treelens"
        )
    return content
