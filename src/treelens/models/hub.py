"""Finding a model's files, on disk or on the Hugging Face Hub."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from huggingface_hub import (
    hf_hub_download,
    is_offline_mode,
    snapshot_download,
    try_to_load_from_cache,
)
from huggingface_hub.errors import EntryNotFoundError, GatedRepoError
from tqdm import tqdm

from treelens.errors import TreelensError
from treelens.models.identity import ModelSpec
from treelens.models.model_files import ADAPTER_CONFIG, SMALL_FILES, WEIGHTS

_TEMPLATE = "chat_template.jinja"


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
    """The commit that the main branch of a Hub model names now."""
    spec = ModelSpec(name)
    try:
        return _commit_of(spec)
    except Exception as error:
        raise _refusal(spec, error) from error


def locate_small_files(spec: ModelSpec) -> Path:
    """A Hub model's config and tokenizer, without its weights."""
    return _download(spec.name, _commit_of(spec), list(SMALL_FILES), offline=False)


def _commit_of(spec: ModelSpec) -> str:
    """The commit whose config the Hub serves for the revision; offline, the one last fetched."""
    if re.fullmatch("[0-9a-f]{40}", spec.revision or ""):
        return str(spec.revision)
    try:
        config = hf_hub_download(spec.name, "config.json", revision=spec.revision)
    except EntryNotFoundError:
        config = hf_hub_download(spec.name, ADAPTER_CONFIG, revision=spec.revision)
    return Path(config).parent.name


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
    commit = _commit_of(spec)
    # A commit never changes, so a whole cached copy needs no network: compute nodes have none.
    for weights in WEIGHTS:
        with suppress(FileNotFoundError):
            folder = _download(spec.name, commit, [*small_files, weights], offline=True)
            has_text = has_tokenizer(folder) or "adapter" in weights
            if _is_whole(folder, weights) and has_text and _has_its_code(folder, spec):
                _add_template(folder, spec)
                return folder
    for weights in WEIGHTS:
        folder = _download(spec.name, commit, [*small_files, weights], offline=False)
        if _is_whole(folder, weights):
            return folder
    raise FileNotFoundError("it has no PyTorch weights, or they are not cached for use offline")


def _add_template(folder: Path, spec: ModelSpec) -> None:
    """A cached copy may lack the chat template. Only a model that generates text has one."""
    if folder.joinpath("generation_config.json").is_file() and not is_offline_mode():
        with suppress(Exception):  # most models have none, which the Hub's client remembers
            if try_to_load_from_cache(spec.name, _TEMPLATE, revision=folder.name) is None:
                hf_hub_download(spec.name, _TEMPLATE, revision=folder.name, etag_timeout=2)


def _has_its_code(folder: Path, spec: ModelSpec) -> bool:
    """A copy that was fetched without trust lacks the model's own code."""
    needs_code = spec.trust_remote_code and b"auto_map" in b"".join(
        path.read_bytes() for path in folder.glob("config.json")
    )
    return not needs_code or any(folder.glob("*.py"))


def _download(name: str, commit: str, patterns: list[str], offline: bool) -> Path:
    try:
        folder = snapshot_download(
            name,
            revision=commit,
            allow_patterns=patterns,
            ignore_patterns=["*/*"],
            local_files_only=offline,
            tqdm_class=_Silent if offline else None,
        )
    except OSError as error:
        # Without the network, the client refuses a copy that lacks any file of these patterns.
        # transformers fetches only what it reads, and the caller checks that that is all there.
        if not (folder := getattr(error, "snapshot_path", "")):
            raise
    return Path(folder)


def _is_whole(folder: Path, weights: str) -> bool:
    needed = {ADAPTER_CONFIG if weights.startswith("adapter") else "config.json"}
    for index in folder.glob(f"{weights}.index.json"):
        needed |= set(json.loads(index.read_bytes())["weight_map"].values())
    return any(folder.glob(weights)) and all((folder / name).exists() for name in needed)


def has_tokenizer(folder: Path) -> bool:
    names = ("tokenizer.json", "tekken.json", "vocab.*", "*.model", "*.spm", "*.tiktoken")
    return any(any(folder.glob(name)) for name in names)
