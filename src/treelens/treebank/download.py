"""Fetching one file, and checking it. A failure leaves nothing behind."""

import hashlib
import logging
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from treelens.errors import TreelensError
from treelens.files import PathLike, atomic_path
from treelens.machine import QUIET_JOBS

_RETRIES = 2
_UD_REMEDY = (
    "Either connect this machine to the network, or point TREELENS_UD_DIR (or `ud_dir` in the "
    "config) at a local copy of that UD release. `make demo`, or `treelens run --profile demo`, "
    "needs no treebank."
)
log = logging.getLogger(__name__)


def download(url: str, target: PathLike, checksum: str | None, remedy: str = _UD_REMEDY) -> None:
    import pooch  # slow to import
    import requests

    pooch.get_logger().setLevel(logging.WARNING)
    downloader = pooch.HTTPDownloader(progressbar=QUIET_JOBS not in os.environ, timeout=(10, 60))
    with TemporaryDirectory(prefix="treelens-") as scratch:
        files = pooch.create(
            scratch, "", registry={"file": None}, urls={"file": url}, retry_if_failed=_RETRIES
        )
        try:
            fetched = files.fetch("file", downloader=downloader)
        except requests.RequestException as error:
            raise TreelensError(f"cannot download {url}: {_cause_of(error)}. {remedy}") from None
        write_checked(Path(fetched).read_bytes(), target, checksum, url)


def _cause_of(error: Any) -> str:
    from requests.exceptions import ChunkedEncodingError

    if error.response is not None:
        return f"the server answers HTTP {error.response.status_code}"
    is_cut = isinstance(error, ChunkedEncodingError)
    return "the transfer was cut off" if is_cut else "the server cannot be reached"


def git_blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def checksum_like(pinned: str | None, content: bytes) -> str:
    """The content's git blob ID where the pinned checksum is one, and else its SHA-256."""
    is_blob_id = pinned is not None and len(pinned) == 40
    return git_blob_id(content) if is_blob_id else hashlib.sha256(content).hexdigest()


def require_checksum(content: bytes, checksum: str | None, origin: str | Path) -> None:
    actual = checksum_like(checksum, content)
    if checksum is None:
        log.info("%s has no pinned checksum; its SHA-256 is %s", origin, actual)
    elif actual != checksum:
        raise TreelensError(
            f"{origin} has the wrong checksum: {actual}, expected {checksum}. It is damaged, or "
            "from another release. To use it as it is, give its path (`files` in the config)."
        )


def write_checked(
    content: bytes, target: PathLike, checksum: str | None, origin: str | Path
) -> None:
    require_checksum(content, checksum, origin)
    with atomic_path(target) as scratch:
        scratch.write_bytes(content)
