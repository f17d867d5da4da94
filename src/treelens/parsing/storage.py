"""Parsers as JSON files, and the presets that ship with the package."""

import json
from dataclasses import asdict
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from treelens.defaults import MAX_FILE_BYTES
from treelens.errors import InputError, TreelensError
from treelens.files import PathLike, parse_versioned, write_text
from treelens.machine import treelens_version
from treelens.models.identity import ModelInfo
from treelens.parsing.arcs import validation as valid
from treelens.parsing.decoding.decoders import DECODERS
from treelens.parsing.fitted_parser import FittedParser
from treelens.registry import find_method, method_names
from treelens.text.tokenizer import Tokenizer
from treelens.treebank.encoding import read_text
from treelens.treebank.schemes import SCHEMES

VERSION = 3
_PRESETS = Path(__file__).parent.parent / "presets"
_MOST_LAYERS = _MOST_HEADS = 4096
_MOST_KEYS = 100


def preset_names() -> list[str]:
    return sorted(path.stem for path in _PRESETS.glob("*.json"))


def save_parser(path: PathLike, parser: FittedParser) -> None:
    write_text(path, parser_text(parser))


def parser_text(parser: FittedParser) -> str:
    content = {
        "format": "treelens-parser",
        "version": VERSION,
        "treelens": treelens_version(),
        "method": parser.method,
        "model": asdict(parser.model),
        "decoder": parser.decoder,
        "scheme": parser.scheme,
        "about": parser.about,
        "seen": sorted(parser.seen),
        "scorer": parser.scorer.to_json(parser.model),
        "tokenizer": asdict(parser.tokenizer) if parser.tokenizer else None,
    }
    return _readable(content) + "\n"


def _readable(value: Any, indent: str = "") -> str:
    """JSON with a line for each key, but lists and long tables kept on one line."""
    if not isinstance(value, dict) or not 0 < len(value) <= _MOST_KEYS:
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    inner = indent + "  "
    lines = (f"{inner}{json.dumps(key)}: {_readable(item, inner)}" for key, item in value.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


def locate_parser(source: PathLike) -> Path:
    """A parser file, or else a preset of that name."""
    if Path(source).is_file():
        return Path(source)
    if str(source) not in preset_names():
        raise TreelensError(
            f"{source} is neither a parser file nor a preset ({', '.join(preset_names())})"
        )
    return _PRESETS / f"{source}.json"


def load_parser(source: PathLike) -> FittedParser:
    try:
        text = read_text(locate_parser(source), longest_line=MAX_FILE_BYTES // 4)
    except InputError:
        raise TreelensError(f"{source} is not a treelens parser file") from None
    return parser_from_text(text.encode(), source)


def parser_from_text(text: bytes, source: PathLike) -> FittedParser:
    content = parse_versioned(text, source, "parser", VERSION)
    try:
        return _from_json(content)
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"{error} is missing or unknown" if isinstance(error, KeyError) else error
        raise TreelensError(f"the parser {source} is damaged: {cause}") from None


def _from_json(content: dict[str, Any]) -> FittedParser:
    if content["version"] == 1:
        content = {"scheme": "ud", "seen": [], "tokenizer": None} | content
    method = find_method(valid.one_of(content["method"], "method", method_names()))
    model = _checked_model(ModelInfo.from_json(content["model"]))
    about, seen = content["about"], content["seen"]
    valid.whole_number(about["sentences"], "its count of sentences", 1, 10**9)
    json.dumps(about, allow_nan=False)
    if not isinstance(seen, list) or not all(isinstance(key, str) for key in seen):
        raise ValueError("`seen` must be a list of keys")
    return FittedParser(
        method.name,
        model,
        valid.one_of(content["decoder"], "decoder", DECODERS),
        resolve_name(method.load)(content["scorer"], model),
        about,
        valid.one_of(content["scheme"], "scheme", list(SCHEMES)),
        frozenset(seen),
        None if content["tokenizer"] is None else Tokenizer.from_json(content["tokenizer"]),
    )


def _checked_model(model: ModelInfo) -> ModelInfo:
    valid.whole_number(model.layers, "its model's count of layers", 1, _MOST_LAYERS)
    valid.whole_number(model.heads, "its model's count of heads", 1, _MOST_HEADS)
    if model.random_seed is not None:
        valid.whole_number(model.random_seed, "its model's seed", 0, 2**63)
    optional = [text for text in (model.revision, model.digest, model.start) if text is not None]
    for text in (model.name, model.fingerprint, *optional):
        if not isinstance(text, str) or not text or "\0" in text:
            raise ValueError(f"{text!r:.40} is no name, revision or digest of a model")
    if any(type(flag) is not bool for flag in (model.causal, *(model.blocks or ()))):
        raise ValueError("its model's `causal` and `blocks` must be true or false")
    if len(model.attention_layers) != model.layers:
        raise ValueError("its model's blocks do not match its count of layers")
    return model
