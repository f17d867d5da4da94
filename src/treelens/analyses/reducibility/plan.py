"""Reducibility's settings, parsers and paths."""

from typing import Annotated, Any, NamedTuple, TypedDict

from treelens.plan.layout import Layout
from treelens.plan.setting_types import Count, Limit, Names, Treebanks
from treelens.plan.trials import Pair

_EXPONENT = {"type": "number", "minimum": 0, "maximum": 10}


class Settings(TypedDict):
    languages: Names
    models: Names
    treebanks: Treebanks
    layers: Annotated[list[int], {"type": "array", "minItems": 1, "items": {"type": "integer"}}]
    filter: Annotated[str, {"enum": ["vocabulary", "none"]}]
    sentences: Limit
    word_sentences: Limit
    longest_phrase: Limit
    longest_sentence: Count
    exponent: Annotated[float, _EXPONENT]
    exponent_sweep: Annotated[list[float], {"type": "array", "items": _EXPONENT}]
    shards: Count


class DeletionParser(NamedTuple):
    name: str
    title: str
    algorithm: str
    reducible_punct: bool


# Rosa and Mareček (2019), Table 1.
PARSERS = (
    DeletionParser("r", "Algorithm R", "r", reducible_punct=False),
    DeletionParser("r-punct", "Algorithm R, reducible punctuation", "r", reducible_punct=True),
    DeletionParser("d", "Algorithm D", "d", reducible_punct=False),
    DeletionParser("d-punct", "Algorithm D, reducible punctuation", "d", reducible_punct=True),
)


def complete_study(settings: dict[str, Any], named: dict[str, Any]) -> None:
    """Naming only languages means every model, and naming only models every language."""
    merged, asked = settings["reducibility"], named.get("reducibility", {})
    merged["treebanks"] = asked.get("treebanks", {})
    if merged["languages"] and not merged["models"]:
        merged["models"] = list(named.get("models") or ())
    if merged["models"] and "languages" not in asked:
        merged["languages"] = list(settings["languages"])


def pairs(layout: Layout) -> list[Pair]:
    settings, only = layout.settings["reducibility"], layout.settings["only_languages"]
    languages = [code for code in settings["languages"] if code in only or not only]
    models = list(filter(layout.grid.allows, settings["models"]))
    return [Pair(language, model) for language in languages for model in models]


def scores(layout: Layout) -> list[str]:
    return [layout.scores(*pair, "reducibility") for pair in pairs(layout)]


def shard(layout: Layout, kind: str, number: object) -> str:
    """With wildcards for the language and the model."""
    return f"{layout.root}/reducibility/{{language}}/{{model}}/{kind}-{number}.json"


def shards(layout: Layout, kind: str) -> list[str]:
    return [shard(layout, kind, n + 1) for n in range(layout.settings["reducibility"]["shards"])]


def trees(layout: Layout, pair: Pair, name: str) -> str:
    return f"{layout.root}/trees/{pair.language}/{pair.model}/reducibility/{name}.conllu"


def shard_settings(settings: dict[str, Any], kind: str) -> dict[str, Any]:
    """Only what this kind of span depends on, so that no other setting repeats the work."""
    keys = ["layers", "filter", "shards"]
    if kind == "phrases":
        return {
            key: settings[key] for key in [*keys, "sentences", "longest_phrase", "longest_sentence"]
        }
    limits = [settings["word_sentences"], settings["sentences"]]
    return {key: settings[key] for key in keys} | {
        "sentences": None if None in limits else max(limits)
    }
