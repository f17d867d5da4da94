"""The config: defaults, overlays, forgiving types and a strict schema."""

import difflib
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from treelens.errors import TreelensError
from treelens.plan.home import HOME
from treelens.treebank.encoding import read_lines

Settings = dict[str, Any]


class _Loader(yaml.SafeLoader):
    """Leaves decimals as text, for the schema to convert: the release 2.10 is not 2.1."""


_Loader.add_constructor("tag:yaml.org,2002:float", lambda _, node: node.value)


def load_settings(*overlays: Mapping[Any, Any]) -> Settings:
    """The packaged config with each overlay merged in, checked."""
    schema = read_yaml(HOME / "workflow/schemas/config.schema.yaml")
    settings: Settings = {}
    for layer in (read_yaml(HOME / "config.yaml"), *overlays):
        settings = _merge(settings, _coerce(layer, schema))
    errors = Draft202012Validator(schema).iter_errors(settings)
    problems = sorted(map(_explain, errors))
    if not problems:
        _name_inline_models(settings)
        problems = list(_unknown_references(settings))
    if problems:
        raise TreelensError("\n".join(f"config: {problem}" for problem in problems))
    return settings


def read_yaml(path: Path) -> dict[Any, Any]:
    try:
        content = yaml.load("\n".join(read_lines(path)), _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise TreelensError(f"{path}:{line}: not valid YAML: {error.problem}") from None
    except yaml.YAMLError as error:
        raise TreelensError(f"{path}: not valid YAML: {error}") from None
    if not isinstance(content, dict | None):
        raise TreelensError(f"{path} must hold `key: value` pairs")
    return content or {}


def _merge(base: Any, overlay: Any) -> Any:
    if not isinstance(base, dict) or not isinstance(overlay, dict):
        return overlay
    if overlay.get("name", base.get("name")) != base.get("name"):
        # Another model or treebank must not inherit what pinned the old one.
        base = {
            k: v for k, v in base.items() if k not in ("revision", "sha256", "licence", "files")
        }
    return base | {key: _merge(base.get(key), value) for key, value in overlay.items()}


def _text(value: Any) -> str:
    return "no" if value is False else str(value)  # YAML reads Norwegian's code as False


def _coerce(value: Any, schema: Any) -> Any:
    """Read what was plainly meant; the schema refuses the rest."""
    if not isinstance(schema, dict):
        return value
    types = schema.get("type", [])
    if "object" in types and isinstance(value, Mapping):
        known, other = schema.get("properties", {}), schema.get("additionalProperties")
        return {_text(k): _coerce(v, known.get(_text(k), other)) for k, v in value.items()}
    if "array" in types:
        items = value if isinstance(value, list | tuple) else [] if value is None else [value]
        return [_coerce(item, schema["items"]) for item in items]
    if "null" in types and value in ("null", "None"):
        return None
    if "string" in types and isinstance(value, int):
        return _text(value)
    if "boolean" in types and str(value).lower() in ("true", "false"):
        return str(value).lower() == "true"
    if ("integer" in types or "number" in types) and type(value) in (str, float):
        with suppress(ValueError):
            number = float(value)
            return int(number) if number.is_integer() else number
    return value


def _explain(error: ValidationError) -> str:
    where = ".".join(map(str, error.absolute_path))
    message = error.message
    if where.endswith(".tag") and error.validator == "type":
        message = f"write it as text, such as r{error.instance}"
    if error.validator == "additionalProperties":
        known = dict(error.schema)["properties"]  # type: ignore[arg-type]
        extra = [key for key in error.instance if key not in known]  # type: ignore[attr-defined]
        message = "; ".join(_unknown("key", key, known) for key in extra)
    return f"{where}: {message}" if where else message


def _unknown(kind: str, name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name, list(known), n=1)
    hint = f"did you mean {close[0]!r}?" if close else f"known: {', '.join(known)}"
    return f"unknown {kind} {name!r} ({hint})"


def _model_lists(settings: Settings) -> dict[str, list[str]]:
    lists = {
        f"languages.{code}.models": own["models"] for code, own in settings["languages"].items()
    }
    return lists | {
        "only_models": settings["only_models"],
        "compared_models": settings["compared_models"],
        "reducibility.models": settings["reducibility"]["models"],
    }


def _name_inline_models(settings: Settings) -> None:
    """A name with a slash may stand where a model's key is expected."""
    models = settings["models"]

    def key_of(name: str) -> str:
        if "/" not in name:
            return name
        key = next((key for key, own in models.items() if own["name"] == name), None)
        if key is None:
            key = re.sub(r"[^A-Za-z0-9._-]+", "-", name).strip("-._") or "model"
            while key in models:
                key += "_"
            models[key] = {"name": name}
        return key

    for names in _model_lists(settings).values():
        names[:] = map(key_of, names)
    settings["multilingual"]["model"] = key_of(settings["multilingual"]["model"])


def _unknown_references(settings: Settings) -> Iterable[str]:
    languages = {f"figures.{key}": codes for key, codes in settings["figures"].items()} | {
        "only_languages": settings["only_languages"],
        "multilingual.sources": settings["multilingual"]["sources"],
        "reducibility.languages": settings["reducibility"]["languages"],
        "reducibility.treebanks": list(settings["reducibility"]["treebanks"]),
    }
    models = _model_lists(settings) | {"multilingual.model": [settings["multilingual"]["model"]]}
    for kind, lists in (("language", languages), ("model", models)):
        for where, names in lists.items():
            for name in names:
                if name not in settings[f"{kind}s"]:
                    yield f"{where}: {_unknown(kind, name, settings[f'{kind}s'])}"
    for key in settings["models"]:
        if key == "position" or key.endswith("-random"):
            yield f"models: the key {key!r} is kept for a control"
