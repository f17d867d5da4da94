"""The jobs that need the network."""

import logging
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from treelens.files import write_json
from treelens.signals.identity import ModelSpec
from treelens.treebank.download import download, write_checked

log = logging.getLogger(__name__)


def fetch_treebank(
    name: str, base_url: str, local: str | None, checksum: str | None, target: str
) -> None:
    if local:
        write_checked(Path(local).read_bytes(), target, checksum, local)
    else:
        tag, folder, file = name.split("/")
        download(f"{base_url.rstrip('/')}/{folder}/{tag}/{file}", target, checksum)


def fetch_model(settings: dict[str, Any], target: str) -> None:
    """Download a model, and record the commit that later jobs load without the network."""
    from treelens.signals.hub import locate_model

    spec = ModelSpec(**settings)
    _, revision = locate_model(spec)
    if revision and revision != spec.revision:
        log.warning("%s is not pinned; to pin it, set its revision to %s", spec.name, revision)
    write_json(target, asdict(replace(spec, revision=revision)))
