"""Stored reducibility scores: one JSON file for each shard."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from treelens.errors import TreelensError
from treelens.files import PathLike, parse_versioned, write_json
from treelens.models.identity import ModelInfo
from treelens.signals.deletions import Span

VERSION = 3


@dataclass(frozen=True)
class SpanScores:
    """Sentences are numbered within the treebank whose words have the digest `text`."""

    model: ModelInfo
    layers: Sequence[int]
    text: str
    windowed: Sequence[int]
    scores: Mapping[int, Mapping[Span, float]]


def write_span_scores(path: PathLike, stored: SpanScores) -> None:
    content = {
        "format": "treelens-reducibility",
        "version": VERSION,
        "model": asdict(stored.model),
        "layers": stored.layers,
        "text": stored.text,
        "windowed": stored.windowed,
        "scores": {
            number: [[*span, score] for span, score in spans.items()]
            for number, spans in stored.scores.items()
        },
    }
    write_json(path, content)


def read_span_scores(paths: Sequence[PathLike], text: str) -> SpanScores:
    """Several shards as one."""
    scores: dict[int, dict[Span, float]] = {}
    windowed: list[int] = []
    for path in paths:
        content = parse_versioned(Path(path).read_bytes(), path, "reducibility", VERSION)
        try:
            if content["text"] != text:
                raise TreelensError(f"{path} was made from other text")
            model, layers = ModelInfo.from_json(content["model"]), content["layers"]
            windowed += content["windowed"]
            for number, spans in content["scores"].items():
                scores[int(number)] = {(start, stop): score for start, stop, score in spans}
        except (KeyError, TypeError, ValueError, AttributeError):
            raise TreelensError(f"{path} is damaged") from None
    return SpanScores(model, layers, text, sorted(windowed), dict(sorted(scores.items())))
