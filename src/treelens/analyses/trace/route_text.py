"""The one sentence that says how a feature travels."""

from collections.abc import Iterable, Sequence

from treelens.grammar.kinds import kind_name
from treelens.models.identity import Head, head_name

# For each kind or relation: the controller, and the target.
_WORDS = {
    "nsubj": ("the subject", "the verb"),
    "obj": ("the object", "the verb"),
    "det": ("the noun", "the determiner"),
    "amod": ("the noun", "the adjective"),
    "government_Case": ("the adposition", "the noun"),
    "government_VerbForm": ("the auxiliary", "the verb"),
}
_SOURCES = {
    "before": "the words before both",
    "between": "the words between the two",
    "attractor": "the attractors",
    "target": "that position itself",
    "after": "the words after both",
    "special": "the special tokens",
}


def describe_route(
    kind: str, replacement: str, blocks: Sequence[int], heads: Sequence[Head], source: str | None
) -> str:
    relation, _, feature = kind.partition("_")
    if replacement == "patch":
        what, controller, target = "the difference", "the differing words", "the shared word"
    elif kind in _WORDS:
        controller, target = _WORDS[kind]
        what = f"the form that {controller} demands"
    elif relation in _WORDS and feature[:1].isupper():
        controller, target = _WORDS[relation]
        what = f"{controller}'s {kind_name(kind).partition(' ')[2]}"
    else:
        what, controller, target = "the feature", "the controller", "the target"
    if not blocks:
        return "No path was found: no block surely does more than a random shift."
    sentence = (
        f"{what[0].upper()}{what[1:]} reaches {target} in {_listed('block', map(str, blocks))}"
    )
    sentence += f", through {_listed('head', map(head_name, heads))}" if heads else ""
    itself = controller + (" themselves" if replacement == "patch" else " itself")
    return sentence + (f", mostly from {_SOURCES.get(source, itself)}." if source else ".")


def _listed(noun: str, names: Iterable[str]) -> str:
    *others, last = names
    return f"{noun}s {', '.join(others)} and {last}" if others else f"{noun} {last}"
