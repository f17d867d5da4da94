"""Fetching treebanks and models, and checking the treebanks."""

import logging
from dataclasses import asdict, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from treelens.errors import TreelensError
from treelens.files import read_json, sha256, write_json
from treelens.models.identity import ModelSpec
from treelens.models.model_files import adapter_base, count_weights
from treelens.plan.job import Job
from treelens.treebank.nonce import nonce_treebank
from treelens.treebank.reader import read_treebank
from treelens.treebank.schemes import choose_scheme, detect_scheme
from treelens.treebank.withheld import require_words
from treelens.treebank.writer import write_conllu

log = logging.getLogger(__name__)


def fetch_treebank(job: Job) -> None:
    from treelens.treebank.download import download, write_checked

    target, checksum = job.output[0], job.params.checksum
    if local := job.resources.local_copy:
        write_checked(Path(local).read_bytes(), target, checksum, local)
    else:
        tag, folder, file = job.wildcards.file.split("/")
        download(f"{job.resources.base_url.rstrip('/')}/{folder}/{tag}/{file}", target, checksum)


def fetch_model(job: Job) -> None:
    write_json(job.output[0], pin_model(job.params.model))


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


def prepare_treebank(job: Job) -> None:
    sentences = [sentence for path in job.input for sentence in read_treebank(path)]
    names, limit, scheme = ", ".join(job.input), job.params.limit, job.params.scheme
    if limit and len(sentences) < limit:
        log.warning("%s holds %d sentences, not %d: using them all", names, len(sentences), limit)
    used = sentences[:limit]
    if all(label == "_" for sentence in used for label in sentence.labels):
        raise TreelensError(f"{names} has heads but no labels (DEPREL is _)")
    require_words(used, names)
    if scheme is None and not detect_scheme(used).modifiable:
        raise TreelensError(
            f"the labels of {names} are not UD's. To keep them whole, as SUD's are, set "
            "`scheme: sud` for this language."
        )
    if scheme == "ud":
        choose_scheme(scheme, used)
    write_conllu(job.output.treebank, used)
    files = [
        {"file": source["name"], "licence": source["licence"], "sha256": sha256(path)}
        for path, source in zip(job.input, job.params.sources, strict=True)
    ]
    counts = {"available": len(sentences), "sentences": len(used), "words": sum(map(len, used))}
    write_json(job.output.provenance, {"files": files, **counts})


def modify_treebank(job: Job) -> None:
    from treelens.treebank.modify import modify_sentence

    write_conllu(job.output[0], map(modify_sentence, read_treebank(job.input[0])))


def write_nonce_treebank(job: Job) -> None:
    write_conllu(job.output[0], nonce_treebank(read_treebank(job.input[0]), seed=0))
