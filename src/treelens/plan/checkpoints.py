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
# Not the m of a size, as in pythia-70m, nor the number of a seed or a version.
_LAST_NUMBER = re.compile(r"(?:^|(?<!seed)(?<!epoch)(?<!stage)[_-])(\d+)(k)?$", re.IGNORECASE)
_STAGE = re.compile(r"(?:stage|phase)[_-]?(\d+)", re.IGNORECASE)
_UNITS = {"": 1, "k": 10**3, "m": 10**6}


def checkpoint_key(model: str, step: object) -> str:
    return f"{model}{_SEPARATOR}{step}"


def split_key(key: str) -> tuple[str, int | None]:
    match = re.fullmatch(rf"(.*){_SEPARATOR}(\d+)", key)
    return (match[1], int(match[2])) if match else (key, None)


def resolve_series(key: str, model: dict[str, Any]) -> dict[int, dict[str, Any]]:
    """Each step's model settings, in order."""
    keys = ("trust_remote_code", "precision", "device", "start")
    shared = {name: model[name] for name in keys if name in model}
    entries = [c for entry in model.get("checkpoints", ()) for c in _expand(entry, model["name"])]
    stages = {_stage_of(checkpoint) for checkpoint in entries}
    series: dict[int, dict[str, Any]] = {}
    for checkpoint in entries:
        step = checkpoint.pop("step", None)
        if step is None and _stage_of(checkpoint) > min(stages):
            raise _ask_for_step(key, checkpoint, "a later stage may start its count again")
        step = _step_in(key, checkpoint) if step is None else step
        if series.setdefault(step, shared | checkpoint) != shared | checkpoint:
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


def _label(checkpoint: dict[str, Any]) -> str:
    """A revision says which checkpoint this is, and then the name says only which model."""
    name, revision = Path(checkpoint["name"]).name, checkpoint.get("revision")
    only_pins = revision and _NAMED_STEP.search(name) and not _NAMED_STEP.search(revision)
    return name if only_pins or not revision else revision


def _stage_of(checkpoint: dict[str, Any]) -> int:
    match = _STAGE.search(_label(checkpoint))
    return int(match[1]) if match else 1


def _step_in(key: str, checkpoint: dict[str, Any]) -> int:
    label = _label(checkpoint)
    match = _NAMED_STEP.search(label) or _LAST_NUMBER.search(label)
    if not match:
        raise _ask_for_step(key, checkpoint, "no step can be read from it")
    return int(match[1]) * _UNITS[(match[2] or "").lower()]


def _ask_for_step(key: str, checkpoint: dict[str, Any], cause: str) -> TreelensError:
    return TreelensError(
        f"config: models.{key}.checkpoints has {_label(checkpoint)}, and {cause}. Give its step, "
        "counted from the start of training: {name: ..., revision: ..., step: 1000}"
    )
