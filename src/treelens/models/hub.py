"""Finding a model's files, on disk or on the Hugging Face Hub."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download, snapshot_download, try_to_load_from_cache
from huggingface_hub.errors import GatedRepoError, HfHubHTTPError
from tqdm import tqdm

from treelens.errors import TreelensError
from treelens.models.identity import ModelSpec
from treelens.models.model_files import ADAPTER_CONFIG, SMALL_FILES, WEIGHTS


class _Silent(tqdm):
    def __init__(self, *args: Any, **options: Any) -> None:
        options.pop("name", None)
        super().__init__(*args, **options | {"disable": True})


def locate_model(spec: ModelSpec) -> tuple[Path, str | None]:
    """The model's folder, downloaded if need be, and its commit (None for a local folder)."""
    local = Path(spec.name).expanduser()
    if local.is_dir():
        if not any((local / name).is_file() for name in ("config.json", ADAPTER_CONFIG)):
            raise TreelensError(f"the folder {spec.name} holds no model: it has no config.json")
        return local.resolve(), None
    if spec.name.startswith((".", "/", "~")):
        raise TreelensError(f"the model folder {spec.name} does not exist")
    try:
        folder = _snapshot(spec)
    except Exception as error:  # the hub client raises its HTTP library's errors too
        raise _refusal(spec, error) from error
    return folder, folder.name


def current_commit(name: str) -> str:
    """The commit that the main branch of a Hub model names now. Only its config is fetched."""
    spec = ModelSpec(name)
    try:
        return _download(spec, ["config.json", ADAPTER_CONFIG], offline=False, quiet=True).name
    except Exception as error:
        raise _refusal(spec, error) from error


def locate_small_files(spec: ModelSpec) -> Path:
    """A Hub model's config and tokenizer, without its weights."""
    return _download(spec, list(SMALL_FILES), offline=False, quiet=True)


def _refusal(spec: ModelSpec, error: Exception) -> TreelensError:
    if any(isinstance(cause, GatedRepoError) for cause in (error, error.__cause__)):
        return TreelensError(
            f"the model {spec.name} is gated: accept its licence on its Hugging Face page, and "
            "log in with `hf auth login` or set HF_TOKEN"
        )
    revision = f" at revision {spec.revision}" if spec.revision else ""
    return TreelensError(
        f"cannot get the model {spec.name}{revision}: it is no local folder, and the Hugging "
        f"Face Hub did not serve it ({first_line(error)}). Check the name and the network."
    )


def first_line(error: Exception) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0]


def _snapshot(spec: ModelSpec) -> Path:
    small_files = list(SMALL_FILES) + (["*.py"] if spec.trust_remote_code else [])
    # A commit never changes, so a whole cached copy needs no network: compute nodes have none.
    for weights in WEIGHTS if _is_commit(spec.revision) else ():
        with suppress(FileNotFoundError):
            folder = _download(spec, [*small_files, weights], offline=True)
            if _is_whole(folder, weights) and (has_tokenizer(folder) or "adapter" in weights):
                return folder
    for weights in WEIGHTS:
        folder = _download(spec, [*small_files, weights], offline=False)
        if _is_whole(folder, weights):
            return folder
    raise FileNotFoundError("it has no PyTorch weights, or they are not cached for use offline")


def _download(spec: ModelSpec, patterns: list[str], offline: bool, quiet: bool = False) -> Path:
    # Only a real download deserves a progress bar.
    cached = (
        offline
        or quiet
        or isinstance(try_to_load_from_cache(spec.name, "config.json", revision=spec.revision), str)
    )
    try:
        folder = snapshot_download(
            spec.name,
            revision=spec.revision,
            allow_patterns=patterns,
            ignore_patterns=["*/*"],
            local_files_only=offline,
            tqdm_class=_Silent if cached else None,
        )
    except OSError as error:
        if commit := _commit_on_mirror(spec, error):
            return _download(replace(spec, revision=commit), patterns, offline, quiet)
        # Without the network, the client refuses a copy that lacks any file of these patterns.
        # transformers fetches only what it reads, and the caller checks that that is all there.
        if not (folder := getattr(error, "snapshot_path", "")):
            raise
    return Path(folder)


def _commit_on_mirror(spec: ModelSpec, error: OSError) -> str | None:
    """A mirror may name a commit for a branch that it cannot list, and serve another's files."""
    cause = error.__cause__
    is_unlisted = isinstance(cause, HfHubHTTPError) and cause.response.status_code == 404
    if not is_unlisted or _is_commit(spec.revision):
        return None
    return Path(hf_hub_download(spec.name, "config.json", revision=spec.revision)).parent.name


def _is_commit(revision: str | None) -> bool:
    return re.fullmatch("[0-9a-f]{40}", revision or "") is not None


def _is_whole(folder: Path, weights: str) -> bool:
    needed = {ADAPTER_CONFIG if weights.startswith("adapter") else "config.json"}
    for index in folder.glob(f"{weights}.index.json"):
        needed |= set(json.loads(index.read_bytes())["weight_map"].values())
    return any(folder.glob(weights)) and all((folder / name).exists() for name in needed)


def has_tokenizer(folder: Path) -> bool:
    names = ("tokenizer.json", "tekken.json", "vocab.*", "*.model", "*.spm", "*.tiktoken")
    return any(any(folder.glob(name)) for name in names)
