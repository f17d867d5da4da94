"""Small facts about files, such as a digest, which are worked out once and kept."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from treelens.errors import TreelensError
from treelens.files import read_json, write_json
from treelens.machine import cache_folder


def digest_of(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, default=str).encode()).hexdigest()[:32]


def remembered(key: list[Any], compute: Callable[[], Any]) -> Any:
    """Where the user's cache folder is read-only, the fact is computed anew."""
    path = cache_folder() / "facts" / f"{digest_of(key)}.json"
    with suppress(OSError, ValueError):
        return read_json(path)
    result = compute()
    with suppress(OSError, TreelensError):
        write_json(path, result)
    return result
