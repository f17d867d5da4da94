"""Fetching one file, with retries and a checksum."""

import logging
from pathlib import Path

import requests
from tenacity import (
    Retrying,
    before_sleep_log,
    retry_if_exception,
    stop_after_attempt,
    wait_exponential,
)

from treelens.errors import TreelensError
from treelens.files import PathLike, atomic_path, sha256

log = logging.getLogger(__name__)

_ATTEMPTS = 4
_CHECK = (
    "Check the treebank's name, tag and splits, and `code` if its files do not start with the "
    "language's key. "
)
_REMEDIES = (
    "Either connect this machine to the network, or point TREELENS_UD_DIR (or `ud_dir` in the "
    "config) at a local copy of that UD release. `make demo`, or `treelens run --profile demo`, "
    "needs no treebank."
)


def download(
    url: str,
    target: PathLike,
    checksum: str | None,
    first_wait: float = 1,
    remedy: str | None = None,
) -> None:
    retrying = Retrying(
        retry=retry_if_exception(_may_pass),
        stop=stop_after_attempt(_ATTEMPTS),
        wait=wait_exponential(multiplier=first_wait),
        before_sleep=before_sleep_log(log, logging.INFO),
        reraise=True,
    )
    try:
        content = retrying(_get, url)
    except requests.HTTPError as error:
        cause = f"HTTP {error.response.status_code}"
        raise TreelensError(
            f"cannot download {url}: {cause}. {remedy or _CHECK + _REMEDIES}"
        ) from None
    except requests.RequestException as error:
        cut = isinstance(error, requests.exceptions.ChunkedEncodingError)
        cause = "the transfer was cut off" if cut else "the server cannot be reached"
        raise TreelensError(f"cannot download {url}: {cause}. {remedy or _REMEDIES}") from None
    write_checked(content, target, checksum, url)


def write_checked(
    content: bytes, target: PathLike, checksum: str | None, origin: str | Path
) -> None:
    with atomic_path(target) as scratch:
        scratch.write_bytes(content)
        found = sha256(scratch)
        if checksum and found != checksum:
            raise TreelensError(
                f"{origin} has the wrong checksum: {found}, expected {checksum}. It is damaged, or "
                "from another release. To use it as it is, name it under `files` in the config."
            )
    if not checksum:
        log.info("%s has no pinned checksum; the report records %s", origin, found)


def _get(url: str) -> bytes:
    response = requests.get(url, timeout=(10, 60))
    response.raise_for_status()
    return response.content


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError):
        return error.response.status_code >= 500 or error.response.status_code == 429
    return isinstance(error, requests.RequestException)
