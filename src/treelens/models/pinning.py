"""Downloading a model, and recording exactly which one it is."""

import logging
from dataclasses import asdict, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from treelens.files import read_json
from treelens.models.identity import ModelSpec
from treelens.models.model_files import adapter_base, count_weights

log = logging.getLogger(__name__)


def pin_model(identity: dict[str, Any]) -> dict[str, Any]:
    """Download a model, and give what stands for it, which changes whenever it does.

    That holds the commit that later jobs load without the network, or a local folder's digest.
    """
    from treelens.models.hub import locate_model

    spec = ModelSpec(**identity["spec"])
    folder, revision = locate_model(spec)
    if revision and revision != spec.revision:
        log.warning("%s is not pinned; to pin it, set its revision to %s", spec.name, revision)
    if base := adapter_base(folder):
        folder, _ = locate_model(replace(spec, name=base[0], revision=base[1]))
    pinned = asdict(replace(spec, revision=revision))
    del pinned["device"], pinned["tokenizer_of"]
    if lender := identity.get("lender"):
        _, commit = locate_model(replace(spec, name=lender["name"], revision=lender["revision"]))
        pinned |= {"tokenizer_of": [lender["name"], commit], "tokenizer_files": lender["files"]}
    return pinned | {"files": identity["files"], "parameters": _count_weights(folder, spec)}


def _count_weights(folder: Path, spec: ModelSpec) -> int:
    """A quantised model's files say little of its size once it is loaded."""
    count = count_weights(folder)
    if "quantization_config" not in read_json(folder / "config.json"):
        return count
    # By name, so that treebanks' steps do not depend on the code that loads models.
    return import_module("treelens.models.folder").ModelFolder(spec).count_weights()
