"""The config that `treelens init` writes."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from treelens.errors import TreelensError
from treelens.models.hub import current_commit, locate_model
from treelens.models.identity import ModelSpec
from treelens.plan.settings import load_settings
from treelens.plan.sources import TO_FILL_IN
from treelens.plan.trials import model_key
from treelens.treebank.nonce import nonce_treebank
from treelens.treebank.reader import read_treebank
from treelens.treebank.schemes import detect_scheme, require_same_scheme
from treelens.treebank.withheld import require_words

_TEMPLATE = """\
# A study of your own: `treelens run` runs it. A model that you add here repeats no finished work.
papers: false

# Can trees be read from the model? Do single heads track a relation? Does it get agreement right
# (pairs and judge)? Which heads make it do so (trace)?
analyses: [trees, heads, pairs, judge, trace]

# `name` is a Hugging Face name or a local folder. `revision` pins a commit.
models:
{models}

# Heads are chosen on `selection` and scored on `evaluation`. Each is a UD treebank (name, tag and
# splits) or your own `files`. `test_sets` may name more, to be scored without selecting again.
languages:
{languages}

# Fewer sentences are quicker, and less sure.
selection_sentences: 1000
# Beside the head ensembles: weighted, rooted or tree; on states, structural, bilinear or combined.
methods: [weighted]
# The same methods on an untrained copy of each model (random), on heads that know only position,
# and on senseless words in the same trees (nonce, which needs tags).
controls: [{controls}]
"""


def study_config(
    models: Sequence[str], languages: Sequence[str], selection: str | None, test: str | None
) -> str:
    if (selection or test) and len(languages) > 1:
        raise TreelensError("--selection and --test go with one --language")
    treebanks = {code: _treebanks(code, selection, test) for code in languages}
    entries: dict[str, dict[str, str]] = {}
    for name in dict.fromkeys(models):
        entries[model_key(name.rstrip("/").rpartition("/")[2], entries)] = _pinned(name)
    model_lines = [line for key, entry in entries.items() for line in _entry(key, entry)]
    language_lines = [
        line
        for code, treebank in treebanks.items()
        for line in _entry(code, treebank | {"models": [*entries]})
    ]
    has_nonce = all(_allows_nonce(treebank["evaluation"]) for treebank in treebanks.values())
    return _TEMPLATE.format(
        models="\n".join(model_lines),
        languages="\n".join(language_lines),
        controls="random, position" + ", nonce" * has_nonce,
    )


def _allows_nonce(treebank: dict[str, Any]) -> bool:
    """The default languages' treebanks do. One that is still to be named might not."""
    try:
        for path in treebank.get("files", ()):
            nonce_treebank(read_treebank(path), seed=0, quiet=True)
    except TreelensError:
        return False
    return True


def lines_to_fill(text: str) -> list[int]:
    return [number for number, line in enumerate(text.split("\n"), 1) if TO_FILL_IN in line]


def _pinned(name: str) -> dict[str, str]:
    if name.startswith((".", "/", "~")) or Path(name).is_dir():
        locate_model(ModelSpec(name))
        return {"name": name}
    return {"name": name, "revision": current_commit(name)}


def _treebanks(code: str, selection: str | None, test: str | None) -> dict[str, Any]:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]*", code):
        raise TreelensError(f"{code!r} is no language code: use letters, digits and hyphens")
    known = load_settings()["languages"].get(code, {})
    found: dict[str, Any] = {}
    read = []
    for role, path in (("selection", selection), ("evaluation", test)):
        if path:
            read.append(read_treebank(path))
            require_words(read[-1], path)
        found[role] = {"files": [path]} if path else known.get(role, {"files": [TO_FILL_IN]})
    if "pairs" in known and not read:
        found["pairs"] = known["pairs"]
    if read:
        require_same_scheme(read[0], read[-1])
        found["scheme"] = detect_scheme(read[0]).name
    return found


def _entry(key: str, values: dict[str, Any]) -> list[str]:
    return [f"  {_yaml(key)}:", *(f"    {name}: {_yaml(value)}" for name, value in values.items())]


def _yaml(value: Any) -> str:
    """On one line, and quoted where YAML would misread it, as it does Norwegian's `no`."""
    listed = yaml.safe_dump(
        [value], default_flow_style=True, allow_unicode=True, sort_keys=False, width=10**6
    )
    return listed.strip()[1:-1]
