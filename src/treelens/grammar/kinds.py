"""The kinds into which pairs fall, such as subject number."""

from collections.abc import Mapping

from treelens.grammar.minimal_pairs import MinimalPair
from treelens.grammar.sources import by_paradigm


def kind_name(kind: str) -> str:
    """From nsubj_Number to `subject number`."""
    relation, _, feature = kind.partition("_")
    words = {"nsubj": "subject", "det": "determiner", "amod": "adjective"}
    return f"{words[relation]} {feature.lower()}" if relation in words else kind.replace("_", " ")


def by_kind(files: Mapping[str, list[MinimalPair]]) -> dict[str, list[MinimalPair]]:
    """By relation and feature where the pairs have them, and else by paradigm. Subjects lead."""
    kinds: dict[str, list] = {}
    for paradigm, pairs in by_paradigm(files, apart=False).items():
        for pair in pairs:
            assert isinstance(pair, MinimalPair)
            parts = pair.text("relation"), pair.text("feature")
            kinds.setdefault("_".join(parts) if all(parts) else paradigm, []).append(pair)
    order = sorted(kinds, key=lambda kind: (kind != "nsubj_Number", -len(kinds[kind])))
    return {kind: kinds[kind] for kind in order}
