"""Parsers as JSON files, and the presets that ship with the package."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from treelens.arcs.ensembles import EnsembleScorer
from treelens.arcs.summed import SummedScorer
from treelens.arcs.weighted import WeightedScorer
from treelens.errors import TreelensError
from treelens.files import PathLike, parse_versioned, write_text
from treelens.parsers.head_parser import HeadParser
from treelens.signals.identity import ModelInfo
from treelens.trees.decoders import DECODERS

VERSION = 1
_PRESETS = Path(__file__).parent.parent / "presets"
_SCORERS: dict[str, Any] = {
    "ensembles": EnsembleScorer,
    "rooted": EnsembleScorer,
    "tree": SummedScorer,
    "weighted": WeightedScorer,
}


def preset_names() -> list[str]:
    return sorted(path.stem for path in _PRESETS.glob("*.json"))


def save_parser(path: PathLike, parser: HeadParser) -> None:
    content = {
        "format": "treelens-parser",
        "version": VERSION,
        "method": parser.method,
        "model": asdict(parser.model),
        "decoder": parser.decoder,
        "about": parser.about,
        "scorer": parser.scorer.to_json(parser.model),
    }
    write_text(path, _readable(content) + "\n")


def _readable(value: Any, indent: str = "") -> str:
    """JSON with a line for each key, but lists kept on one line."""
    if not isinstance(value, dict) or not value:
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    inner = indent + "  "
    lines = (f"{inner}{json.dumps(key)}: {_readable(own, inner)}" for key, own in value.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


def load_parser(source: PathLike) -> HeadParser:
    """A parser file, or else a preset of that name."""
    path = Path(source)
    if not path.is_file():
        if str(source) not in preset_names():
            raise TreelensError(
                f"{source} is neither a parser file nor a preset ({', '.join(preset_names())})"
            )
        path = _PRESETS / f"{source}.json"
    content = parse_versioned(path.read_bytes(), source, "parser", VERSION)
    try:
        model = ModelInfo(**content["model"])
        scorer = _SCORERS[content["method"]].from_json(content["scorer"], model)
        if content["decoder"] not in DECODERS or not scorer.heads():
            raise ValueError("it has no heads, or an unknown decoder")
        return HeadParser(content["method"], model, content["decoder"], scorer, content["about"])
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        cause = f"{error} is missing or unknown" if isinstance(error, KeyError) else error
        raise TreelensError(f"the parser {source} is damaged: {cause}") from None
