"""Choosing the device, the threads and the size of a batch."""

import getpass
import logging
import os
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import torch
from filelock import BaseFileLock, FileLock, Timeout

from treelens.errors import TreelensError
from treelens.machine import usable_cpus

log = logging.getLogger(__name__)

# Larger batches fall out of a CPU's cache.
CPU_BATCH_PIECES = 512
_GPU_BATCH_PIECES = 32768
_PRECISIONS = {
    "float32": torch.float32,
    "bfloat16": torch.bfloat16,
    "float16": torch.float16,
    "int8": torch.float32,  # only the linear layers are in int8
}
_held_for_life: list[BaseFileLock] = []


@cache
def choose_device() -> torch.device:
    torch.set_num_threads(min(torch.get_num_threads(), usable_cpus()))
    if not torch.cuda.is_available():
        return torch.device("cpu")
    visible = os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",")
    count = torch.cuda.device_count()
    names = visible[:count] if visible[0] else [str(index) for index in range(count)]
    folder = Path(tempfile.gettempdir()) / f"treelens-{getpass.getuser()}"
    return torch.device("cuda", claim_gpu(names, folder))


def claim_gpu(names: Sequence[str], lock_folder: Path) -> int:
    """The first GPU that no other treelens process holds: Snakemake counts GPUs but names none."""
    lock_folder.mkdir(exist_ok=True)
    for index, name in enumerate(names):
        lock = FileLock(lock_folder / f"gpu-{name.replace('/', '-')}.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            continue
        _held_for_life.append(lock)
        return index
    return os.getpid() % len(names)


def choose_dtype(precision: str, device: torch.device) -> torch.dtype:
    if precision not in _PRECISIONS:
        raise TreelensError(f"unknown precision {precision!r}: use {', '.join(_PRECISIONS)}")
    if precision == "float16" and device.type == "cpu":
        raise TreelensError("float16 needs a GPU: on a CPU use int8")
    if precision == "int8" and device.type != "cpu":
        raise TreelensError("int8 is for a CPU: on a GPU use float16")
    if precision == "bfloat16" and device.type == "cpu" and not cpu_has_bfloat16():
        log.warning("this CPU has no bfloat16 products, so float32 and int8 are much faster")
    return _PRECISIONS[precision]


def cpu_has_bfloat16() -> bool:
    return torch.backends.mkldnn.is_available() and torch.ops.mkldnn._is_mkldnn_bf16_supported()


def batch_budget(device: torch.device, bytes_per_piece: int) -> int:
    """How many pieces one batch may hold."""
    if device.type != "cuda":
        return CPU_BATCH_PIECES
    free, _ = torch.cuda.mem_get_info(device)
    return max(1, min(_GPU_BATCH_PIECES, free // 2 // bytes_per_piece))
