"""The arcs along which words may agree, and those whose structure makes agreement unsure."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from treelens.analyses.pairs.words import FEATURES, NOMINALS, Word

RELATIONS = ("nsubj", "obj", "det", "amod")
# A verb takes no case from its subject, and a noun's modifiers take no person.
FEATURES_OF = {
    "nsubj": ("Number", "Person", "Gender", "NounClass"),
    "obj": ("Number", "Person"),
    "det": ("Number", "Gender", "Case", "NounClass"),
    "amod": ("Number", "Gender", "Case", "NounClass"),
}
# Reflexives that belong to the verb take no part in its agreement.
_HARMLESS_EXPLETIVES = ("expl:pv", "expl:pass")


class Arc(NamedTuple):
    """The `target` takes its form from the `controller`. `clause` is the head of a subject's."""

    relation: str
    controller: Word
    target: Word
    clause: Word | None = None

    @property
    def controller_is_first(self) -> bool:
        return self.controller.position < self.target.position


def finite_verbs(clause: Word) -> list[Word]:
    verbs = (word for word in (clause, *clause.dependents("aux", "cop")) if word.is_finite)
    return sorted(verbs, key=lambda word: word.position)


def marking(arc: Arc, feature: str) -> list[str]:
    """The target's features that may follow the controller's, as `Number` or `Number[erg]`."""
    layers = [
        name for name in arc.target.feats if name.startswith(f"{feature}[") and "ps" not in name
    ]
    is_plain = feature in arc.target.feats and arc.relation != "obj"
    return [feature] * is_plain + (layers if arc.clause else [])


def arcs_of(words: Sequence[Word]) -> Iterator[Arc]:
    for word in words:
        if word.parent is None:
            continue
        if word.relation in ("det", "amod"):
            yield Arc(word.relation, word.parent, word)
        elif word.relation in ("nsubj", "obj"):
            verbs = finite_verbs(word.parent)
            marked = (
                verb for verb in verbs if any(name.startswith(FEATURES) for name in verb.feats)
            )
            arc = Arc(word.relation, word, next(marked, word.parent), word.parent)
            if word.relation == "nsubj" or marking(arc, "Number") or marking(arc, "Person"):
                yield arc


def structural_objection(arc: Arc) -> str | None:
    """Why the two words need not agree, even in a language where such words do."""
    controller, clause = arc.controller, arc.clause
    if not (controller.is_regular and arc.target.is_regular):
        return "a word is misspelt, shortened, foreign or part of a fixed phrase"
    if controller.dependents("conj") or (clause is None and arc.target.dependents("conj")):
        return "the controller or the modifier is conjoined"
    # An amount, as in "two weeks is enough", may take either number.
    may_be_an_amount = controller.dependents("nummod") and (
        clause is None or clause.dependents("cop")
    )
    if may_be_an_amount or any("gov" in child.label for child in controller.children):
        return "the controller is counted by a numeral"
    if clause is None:
        return None if controller.upos == "NOUN" else "the controller is no common noun"
    if not arc.target.is_finite:
        return "the clause has no finite verb"
    if len(clause.dependents(arc.relation, "csubj")) != 1:
        return "the clause has several subjects or objects"
    if any(word.label not in _HARMLESS_EXPLETIVES for word in clause.dependents("expl")):
        return "the clause has an expletive"
    if controller.feats.get("Case") in ("Gen", "Par"):
        return "the subject is genitive or partitive"
    is_personal = (
        controller.feats.get("PronType", "Prs" if "Person" in controller.feats else "") == "Prs"
    )
    if controller.upos not in NOMINALS or (controller.upos == "PRON" and not is_personal):
        return "the subject is neither a noun nor a personal pronoun"
    return None
