"""The config: defaults, overlays, forgiving types and a strict schema."""

import difflib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import asdict
from functools import cache, reduce
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from treelens.errors import TreelensError
from treelens.home import HOME
from treelens.options.declaring import config_schema
from treelens.plan.analysis import all_analyses
from treelens.plan.grid import Settings
from treelens.plan.named_languages import as_entry, written_out
from treelens.plan.trials import is_reserved_key, model_key
from treelens.plan.yaml_files import read_yaml
from treelens.registry import method_names

_PINS = (
    "revision",
    "causal",
    "start",
    "checkpoints",
    "sha256",
    "licence",
    "files",
    "sentences",
    "half",
    "sent_id",
)
_NAMES_A_RELEASE = (
    *("name", "tag", "splits", "code", "sha256", "licence"),
    *("sentences", "half", "sent_id"),
)


def load_settings(*overlays: Mapping[Any, Any]) -> Settings:
    """The packaged config with each overlay merged in, checked."""
    schema = settings_schema()
    declared = {name: asdict(a.settings()) for name, a in all_analyses().items() if a.settings}
    packaged = _packaged("config.yaml")
    defaults = _coerce(_merge(declared, written_out(packaged, ())), schema)
    layers = [_coerce(written_out(each, packaged["languages"]), schema) for each in overlays]
    settings = reduce(_merge, layers, defaults)
    if settings["papers"] is False:
        named: Settings = reduce(_merge, layers, {} if defaults["papers"] else defaults)
        study_defaults = _coerce(_packaged("workflow/study_defaults.yaml"), schema)
        settings = _as_study(settings, named, study_defaults)
    for language in filter(lambda entry: isinstance(entry, dict), _entries(settings["languages"])):
        language.setdefault("models", list(filter(None, [settings["multilingual"]["model"]])))
    for name in declared:
        if isinstance(settings[name], dict) and isinstance(settings[name].get("treebanks"), dict):
            given = settings[name]["treebanks"]
            settings[name]["treebanks"] = {code: as_entry(each) for code, each in given.items()}
    validator = Draft202012Validator(schema, format_checker=Draft202012Validator.FORMAT_CHECKER)
    problems = sorted(map(_explain, validator.iter_errors(settings)))
    if not problems:
        _name_inline_models(settings)
        problems = list(_unknown_references(settings))
    if problems:
        raise TreelensError("\n".join(f"config: {problem}" for problem in problems))
    if not settings["papers"]:
        used = {key for keys in _model_lists(settings).values() for key in keys}
        settings["models"] = {
            key: model for key, model in settings["models"].items() if key in used
        }
    return settings


def _entries(section: Any) -> list[Any]:
    return list(section.values()) if isinstance(section, dict) else []


def _packaged(name: str) -> dict[Any, Any]:
    return deepcopy(_read_packaged(name))


@cache
def _read_packaged(name: str) -> dict[Any, Any]:
    return read_yaml(HOME / name)


def settings_schema() -> dict[str, Any]:
    schema = _packaged("workflow/schemas/config.schema.yaml")
    keys = schema["properties"]
    keys["methods"]["items"] = {"enum": method_names()}
    keys["analyses"]["items"] = {"enum": list(all_analyses())}
    for name, analysis in all_analyses().items():
        if analysis.settings:
            keys[name] = config_schema(analysis.settings)
            if treebanks := keys[name]["properties"].get("treebanks"):
                treebanks["additionalProperties"] = schema["$defs"]["treebank"]
    return schema


def _as_study(merged: Settings, named: Settings, study: Settings) -> Settings:
    """A study's settings, with only the languages and models that the user names."""
    settings = _merge(_merge(merged, study), named)
    languages, models = named.get("languages"), named.get("models") or {}
    if not languages:
        languages = {code: {} for code in named.get("only_languages", ())}
    if not languages or not isinstance(languages, dict) or not isinstance(models, dict):
        raise TreelensError("config: with `papers: false`, name your `languages` and `models`")
    given = {code: entry if isinstance(entry, dict) else {} for code, entry in languages.items()}
    listed = [key for language in given.values() for key in language.get("models", ())]
    # No model goes unused: a language without a list takes them all, or else every language does.
    have_lists = all("models" in language for language in given.values())
    everywhere = [key for key in models if key not in listed and have_lists]
    settings["languages"] = {}
    for code, language in given.items():
        keys = [*language["models"], *everywhere] if "models" in language else [*models]
        keys = keys or named.get("only_models", [])
        if not keys:
            raise TreelensError(f"config: with `papers: false`, name the `models` for {code}")
        settings["languages"][code] = (merged["languages"].get(code) or {}) | {"models": keys}
        if "paper_selection" not in language:  # a study's methods all share one selection
            settings["languages"][code].pop("paper_selection", None)
    for name, analysis in all_analyses().items():
        if analysis.complete_study and isinstance(settings[name], dict):
            analysis.complete_study(settings, named)
    return settings


def _merge(base: Any, overlay: Any) -> Any:
    if not isinstance(base, dict) or not isinstance(overlay, dict):
        return overlay
    # Another model or treebank must not inherit what named or pinned the old one.
    if overlay.get("name", base.get("name")) != base.get("name"):
        base = {key: value for key, value in base.items() if key not in _PINS}
    if overlay.get("files", base.get("files")) != base.get("files"):
        base = {key: value for key, value in base.items() if key not in _NAMES_A_RELEASE}
    # A language with the user's own treebanks makes its pairs from those, unless it names others.
    if "pairs" in base and any(
        _merge(base[role], overlay[role]) != base[role]
        for role in ("selection", "evaluation")
        if role in base and role in overlay
    ):
        base = {key: value for key, value in base.items() if key != "pairs"}
    # A selection that the user names serves every method.
    selection = overlay.get("selection")
    if isinstance(selection, dict) and selection.keys() - {"shards", "licence"}:
        base = {key: value for key, value in base.items() if key != "paper_selection"}
    if {"files", "tag"} & overlay.keys():  # one treebank in place of two
        base = {key: value for key, value in base.items() if key not in ("selection", "evaluation")}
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
    if "null" in types and value in (None, "null", "None"):
        return None
    if "array" in types:
        items = value if isinstance(value, list | tuple) else [] if value is None else [value]
        return [_coerce(item, schema["items"]) for item in items]
    if "string" in types and isinstance(value, int):
        return _text(value)
    if "boolean" in types and str(value).lower() in ("true", "yes", "on", "false", "no", "off"):
        return str(value).lower() in ("true", "yes", "on")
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
    if error.validator == "format":
        message = f"{error.instance!r} is no regular expression, as ^email is: {error.cause}"
    if error.validator == "additionalProperties":
        known = dict(error.schema)["properties"]  # type: ignore[arg-type]
        extra = [key for key in error.instance if key not in known]  # type: ignore[attr-defined]
        message = "; ".join(_unknown("key", key, known) for key in extra)
    return f"{where}: {message}" if where else message


def _unknown(kind: str, name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name, list(known), n=1)
    hint = f"did you mean {close[0]!r}?" if close else f"known: {', '.join(known)}"
    return f"unknown {kind} {name!r} ({hint})"


def _lists_of_analyses(settings: Settings, *keys: str) -> dict[str, list[str]]:
    """An analysis's `models` are keys of models; its `languages` and `treebanks`, of languages."""
    names = [name for name, analysis in all_analyses().items() if analysis.settings]
    return {f"{n}.{key}": settings[n][key] for n in names for key in keys if key in settings[n]}


def _model_lists(settings: Settings) -> dict[str, list[str]]:
    lists = {key: settings[key] for key in ("only_models", "compared_models")}
    for code, language in settings["languages"].items():
        lists[f"languages.{code}.models"] = language["models"]
    return lists | _lists_of_analyses(settings, "models")


def _name_inline_models(settings: Settings) -> None:
    """A name with a slash may stand where a model's key is expected."""
    models = settings["models"]

    def key_of(name: str) -> str:
        if "/" not in name:
            return name
        key = next((key for key, model in models.items() if model["name"] == name), None)
        if key is None:
            key = model_key(name, models)
            models[key] = {"name": name}
        return key

    for names in _model_lists(settings).values():
        names[:] = map(key_of, names)
    if shared := settings["multilingual"]["model"]:
        settings["multilingual"]["model"] = key_of(shared)


def _unknown_references(settings: Settings) -> Iterable[str]:
    languages = {f"figures.{key}": codes for key, codes in settings["figures"].items()} | {
        "only_languages": settings["only_languages"],
        "multilingual.sources": settings["multilingual"]["sources"],
        **_lists_of_analyses(settings, "languages", "skip_languages", "treebanks"),
    }
    shared = settings["multilingual"]["model"]
    models = _model_lists(settings) | {"multilingual.model": [shared] if shared else []}
    for kind, lists in (("language", languages), ("model", models)):
        for where, names in lists.items():
            for name in names:
                if name not in settings[f"{kind}s"]:
                    yield f"{where}: {_unknown(kind, name, settings[f'{kind}s'])}"
    for key in settings["models"]:
        if is_reserved_key(key):
            yield f"models: the key {key!r} is kept for a control or a checkpoint"
