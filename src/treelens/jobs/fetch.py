"""The jobs that need the network."""

import logging
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from treelens.files import write_json
from treelens.signals.identity import ModelSpec
from treelens.signals.model_files import adapter_base, count_weights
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


def fetch_model(identity: dict[str, Any], target: str) -> None:
    """Download a model, and write the file that stands for it, which changes whenever it does.

    It holds the commit that later jobs load without the network, or a local folder's digest.
    """
    from treelens.signals.hub import locate_model

    spec = ModelSpec(**identity["spec"])
    folder, revision = locate_model(spec)
    if revision and revision != spec.revision:
        log.warning("%s is not pinned; to pin it, set its revision to %s", spec.name, revision)
    if base := adapter_base(folder):
        folder, _ = locate_model(replace(spec, name=base[0], revision=base[1]))
    content = asdict(replace(spec, revision=revision))
    del content["device"]
    write_json(target, content | {"files": identity["files"], "parameters": count_weights(folder)})
