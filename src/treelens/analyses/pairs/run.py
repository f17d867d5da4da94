"""From a treebank to its pairs."""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from treelens.analyses.pairs.arcs import FEATURES_OF, RELATIONS, Arc, arcs_of, structural_objection
from treelens.analyses.pairs.lexicon import Kind, Lexicon
from treelens.analyses.pairs.words import FEATURES, NOMINALS, Parsed, parse
from treelens.analyses.pairs.wrong_forms import NO_OTHER_FORM, Candidate, wrong_form
from treelens.errors import TreelensError, Unanswerable, option
from treelens.treebank.schemes import UD, detect_scheme
from treelens.treebank.sentence import Sentence

Record = dict[str, Any]


@dataclass
class Harvest:
    """
    left_out: for each kind in which the language agrees, the arcs that gave no pair, by reason
    absent: for each other kind, why it was not tried
    """

    sentences: int
    words: int
    records: list[Record] = field(default_factory=list)
    left_out: dict[Kind, Counter[str]] = field(default_factory=dict)
    absent: dict[Kind, str] = field(default_factory=dict)


def choose_kinds(relations: Sequence[str], features: Sequence[str]) -> list[Kind]:
    """All of either, where none is named."""
    relations, features = [name.lower() for name in relations], [name.title() for name in features]
    for what, names, known in (("relation", relations, RELATIONS), ("feature", features, FEATURES)):
        if unknown := [name for name in names if name not in known]:
            raise TreelensError(f"unknown {what} {unknown[0]!r}: use {', '.join(known)}")
    kinds = [
        (relation, feature)
        for relation in RELATIONS
        for feature in FEATURES_OF[relation]
        if relation in (relations or RELATIONS) and feature in (features or FEATURES)
    ]
    if not kinds:
        raise TreelensError(f"{' and '.join(relations)} cannot agree in {' or '.join(features)}")
    return kinds


def run(
    treebank: Sequence[Sentence], others: Iterable[Sequence[Sentence]], kinds: Sequence[Kind]
) -> Harvest:
    """`others` add to the lexicon. Each sentence is read twice, and none is kept."""
    others = list(others)
    _require_annotation(treebank, others)
    lexicon = Lexicon()
    # A treebank that is also given as a lexicon counts once.
    for sentence in {sentence.rows: sentence for sentence in chain(treebank, *others)}.values():
        lexicon.add(parse(sentence, 0).words)
    harvest = Harvest(len(treebank), sum(map(len, treebank)))
    for kind in kinds:
        if cause := lexicon.why_no_agreement(kind):
            harvest.absent[kind] = cause
        else:
            harvest.left_out[kind] = Counter()
    seen = set()
    for number, sentence in enumerate(treebank, 1):
        parsed = parse(sentence, number)
        for arc in arcs_of(parsed.words):
            objection = structural_objection(arc)
            for kind in (kind for kind in harvest.left_out if kind[0] == arc.relation):
                found = objection or _pair_for(lexicon, parsed, arc, kind[1])
                if isinstance(found, str):
                    harvest.left_out[kind][found] += 1
                elif (texts := (found["sentence_good"], found["sentence_bad"])) in seen:
                    harvest.left_out[kind]["the same pair was already made"] += 1
                else:
                    seen.add(texts)
                    harvest.records.append(found)
    if not harvest.records:
        raise Unanswerable(f"the treebank gives no pairs. {_explain_nothing(harvest)}")
    return harvest


def _require_annotation(treebank: Sequence[Sentence], others: list[Sequence[Sentence]]) -> None:
    if any(detect_scheme(sentences) is not UD for sentences in (treebank, *others)):
        raise Unanswerable(
            "the labels are not UD's, and look like SUD's. Pairs are made along UD's arcs, so use "
            "the treebank's UD version."
        )
    lacking = {
        "lemmas (LEMMA is _)": all(set(sentence.lemmas) == {"_"} for sentence in treebank),
        "tags (UPOS is _)": all(set(sentence.upos) == {"_"} for sentence in treebank),
        "features of number, person, gender or case (in FEATS)": not any(
            name in feats for sentence in treebank for feats in sentence.feats for name in FEATURES
        ),
    }
    if missing := [name for name, is_missing in lacking.items() if is_missing]:
        raise Unanswerable(f"the treebank gives no pairs: it has no {' and no '.join(missing)}")


def _explain_nothing(harvest: Harvest) -> str:
    by_cause: dict[str, list[str]] = {}
    tried = {
        kind: f"the words agree, but for most arcs {reasons.most_common(1)[0][0]}"
        for kind, reasons in harvest.left_out.items()
        if reasons
    }
    for kind, cause in (tried | harvest.absent).items():
        by_cause.setdefault(cause, []).append(" ".join(kind))
    lines = [f"{', '.join(kinds)}: {cause}." for cause, kinds in by_cause.items()]
    hint = [f"More forms may help: {option('lexicon', 'TREEBANK')}."] if tried else []
    return " ".join([*lines, *hint]) or "It has no such arcs."


def _pair_for(lexicon: Lexicon, parsed: Parsed, arc: Arc, feature: str) -> Record | str:
    """One pair for the arc, or why there is none."""
    controller, target = arc.controller, arc.target
    value = controller.value(feature)
    if not (value and target.value(feature)):
        return "a word lacks the feature, or has several values"
    # Where they clash in anything, the good sentence or its annotation is at fault.
    for name in FEATURES_OF[arc.relation]:
        values = {word.value(name) for word in (controller, target)}
        if (
            None not in values
            and len(values) > 1
            and not lexicon.why_no_agreement((arc.relation, name))
        ):
            return "the two words do not agree"
    if target.span is None:
        return "the sentence's text is not its words"
    if target.is_fused or target.is_joined:
        return "the target is written together with another word"
    tried = [
        wrong_form(lexicon, arc, feature, bad_value)
        for bad_value in lexicon.wrong_values(
            (arc.relation, feature), value, arc.controller_is_first
        )
    ]
    candidates = [found for found in tried if isinstance(found, Candidate)]
    if not candidates:
        reasons = sorted(map(str, tried), key=lambda reason: reason == NO_OTHER_FORM)
        return reasons[0] if reasons else "the language also allows the other values here"
    # Among several values the choice is arbitrary, but the same in every run.
    candidate = candidates[zlib.crc32(f"{parsed.text}{target.position}".encode()) % len(candidates)]
    bad = _in_case_of(target.form, candidate.bad)
    return _record(lexicon, parsed, candidate, bad) if bad else "the target has mixed letter case"


def _in_case_of(form: str, key: str) -> str | None:
    if form == form.lower():
        return key
    if form[1:] == form[1:].lower():
        return (form[0] if key[0] == form[0].lower()[0] else key[0].title()) + key[1:]
    return key.upper() if form.isupper() else None


def _record(lexicon: Lexicon, parsed: Parsed, candidate: Candidate, bad: str) -> Record:
    (relation, controller, target, _), feature = candidate.arc, candidate.feature
    start, end = target.span or (0, 0)
    first, last = sorted((controller.position, target.position))
    attractors = [
        word
        for word in parsed.words[first + 1 : last]
        if word.upos in NOMINALS and word.value(feature) == candidate.bad_value
    ]
    return {
        "sentence_good": parsed.text,
        "sentence_bad": parsed.text[:start] + bad + parsed.text[end:],
        "UID": f"{relation}_{feature}",
        "sent_id": parsed.name,
        "relation": relation,
        "feature": feature,
        "value": candidate.value,
        "bad_value": candidate.bad_value,
        "word_good": parsed.text[start:end],
        "word_bad": bad,
        "distance": last - first,
        "attractors": len(attractors),
        "target": [start, end],
        "controller": list(controller.span or ()),
        "attractor_spans": [list(word.span or ()) for word in attractors],
        "count_good": lexicon.count(target.key),
        "count_bad": lexicon.count(candidate.bad),
    }
