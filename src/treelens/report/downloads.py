"""Files inside a page, so that the page can be sent alone."""

import base64
import gzip
import mimetypes
from pathlib import Path
from typing import NamedTuple

_LARGEST_PLAIN_TEXT = 2 * 10**6


class Download(NamedTuple):
    name: str
    address: str


def embedded(path: str | Path, name: str | None = None) -> Download:
    return download_of(Path(path).read_bytes(), name or Path(path).name)


def download_of(content: bytes, name: str) -> Download:
    """A large table is compressed."""
    kind = mimetypes.guess_type(name)[0] or "text/plain"
    if len(content) > _LARGEST_PLAIN_TEXT and name.endswith(".tsv"):
        content, name, kind = gzip.compress(content, mtime=0), f"{name}.gz", "application/gzip"
    return Download(name, f"data:{kind};base64,{base64.b64encode(content).decode()}")
