"""A model's series of training checkpoints, from what the config lists."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from treelens.errors import TreelensError

_SEPARATOR = "--step"
_NAMED_STEP = re.compile(
    r"(?:step|checkpoint|ckpt|iter)s?[_-]?(\d+)([km](?![a-z]))?", re.IGNORECASE
)
_LAST_NUMBER = re.compile(r"(?:^|[^a-z0-9])(\d+)([km])?$", re.IGNORECASE)
_UNITS = {"": 1, "k": 10**3, "m": 10**6}


def checkpoint_key(model: str, step: object) -> str:
    return f"{model}{_SEPARATOR}{step}"


def split_key(key: str) -> tuple[str, int | None]:
    found = re.fullmatch(rf"(.*){_SEPARATOR}(\d+)", key)
    return (found[1], int(found[2])) if found else (key, None)


def resolve_series(key: str, model: dict[str, Any]) -> dict[int, dict[str, Any]]:
    """Each step's model settings, in order."""
    shared = {k: model[k] for k in ("trust_remote_code", "precision", "device") if k in model}
    series: dict[int, dict[str, Any]] = {}
    for entry in model.get("checkpoints", ()):
        for found in _expand(entry, model["name"]):
            step = found.pop("step", None)
            step = _step_in(key, found) if step is None else step
            if series.setdefault(step, shared | found) != shared | found:
                raise TreelensError(f"config: models.{key}.checkpoints has step {step} twice")
    return dict(sorted(series.items()))


def _expand(entry: str | dict[str, Any], name: str) -> Iterator[dict[str, Any]]:
    """Text is a Trainer's output folder, a model's folder or Hub name, or else a revision."""
    if isinstance(entry, dict):
        yield {"name": name} | entry
        return
    folder = Path(entry).expanduser()
    if saved := [
        path for path in folder.glob("checkpoint-*") if re.fullmatch(r"checkpoint-\d+", path.name)
    ]:
        yield from ({"name": str(path)} for path in saved)
    elif folder.is_dir() or "/" in entry:
        yield {"name": entry}
    elif Path(name).expanduser().is_dir():
        raise TreelensError(
            f"config: the checkpoint {entry} is no folder, and {name} has no revisions"
        )
    else:
        yield {"name": name, "revision": entry}


def _step_in(key: str, checkpoint: dict[str, Any]) -> int:
    for text in (checkpoint.get("revision") or "", Path(checkpoint["name"]).name):
        if found := _NAMED_STEP.search(text) or _LAST_NUMBER.search(text):
            return int(found[1]) * _UNITS[(found[2] or "").lower()]
    raise TreelensError(
        f"config: models.{key}.checkpoints: no step can be read from {checkpoint['name']}. Give "
        "it: {name: ..., revision: ..., step: 1000}"
    )
