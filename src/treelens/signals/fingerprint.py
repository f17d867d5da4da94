"""Digests of a network's weights, whatever files, names or precision they were loaded from."""

import hashlib
from typing import Any, NamedTuple

import torch
import transformers
from torch import Tensor

from treelens.signals.loading import Checkpoint
from treelens.signals.model_files import remembered, stamp

_VALUES_AT_ONCE = 2**22


class Fingerprints(NamedTuple):
    """`sample` is what files of format version 1 were checked by; `digest` reads every weight."""

    sample: str
    digest: str


def fingerprint_network(network: Any) -> Fingerprints:
    samples, digests = [], []
    for name, weight in network.named_parameters():
        if name.startswith("pooler"):
            continue
        values = _values(network, name, weight)
        if weight.ndim > 1:
            samples.append(_as_bytes(values[-4:]).tobytes())
        # Of a name only the block's number counts: transformers renames weights at times.
        digest = hashlib.sha256(".".join(filter(str.isdigit, name.split("."))).encode())
        for part in values.split(_VALUES_AT_ONCE):
            digest.update(_as_bytes(part).data)
        digests.append(digest.digest())
    sample, whole = (hashlib.sha256(b"".join(sorted(own))) for own in (samples, digests))
    return Fingerprints(sample.hexdigest()[:16], whole.hexdigest()[:16])


def fingerprint_checkpoint(checkpoint: Checkpoint, exact: Any = None) -> Fingerprints:
    """Computed once for a commit, or for a state of a folder.

    `exact` is the network, if it is already loaded without rounding.
    """
    folders = (checkpoint.folder, checkpoint.base)
    key = ["weights", transformers.__version__, *map(stamp, folders)]

    def compute() -> Fingerprints:
        return fingerprint_network(checkpoint.exact_network() if exact is None else exact)

    return Fingerprints(*remembered(key, compute))


def _values(network: Any, name: str, weight: Tensor) -> Tensor:
    owner, _, own_name = name.rpartition(".")
    module = network.get_submodule(owner)
    if weight.is_meta:  # accelerate keeps it on the disk
        weight = module._hf_hook.weights_map[own_name]
    if own_name.endswith("_orig"):  # torch's pruning keeps the weight and its mask apart
        weight = weight * getattr(module, own_name.replace("_orig", "_mask"), 1)
    return weight.detach().flatten()


def _as_bytes(values: Tensor) -> Any:
    return values.to("cpu", torch.float32).contiguous().numpy()
