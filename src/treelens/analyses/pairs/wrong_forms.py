"""Finding a form of the target that is wrong, and wrong by one feature alone.

Each check gives the reason why a changed sentence might still be grammatical, or wrong for another
cause too. None names a language or a word: what they know comes from the lexicon.
"""

from collections import Counter
from difflib import SequenceMatcher
from typing import NamedTuple

from treelens.analyses.pairs.arcs import Arc
from treelens.analyses.pairs.lexicon import Feats, Lexicon, allows, analysis_of
from treelens.analyses.pairs.words import FEATURES, NOMINALS, Word, key_of

NO_OTHER_FORM = "the lexicon has no other form"
# An analysis's usual form has the first share of its uses. A reading under the second is a slip.
_USUAL_SHARE, _SLIP_SHARE = 0.9, 0.04
# A form that is seen this often is trusted, even if it looks little like its partner.
_WELL_ATTESTED = 5


class Candidate(NamedTuple):
    arc: Arc
    feature: str
    value: str
    bad_value: str
    bad: str


def wrong_form(lexicon: Lexicon, arc: Arc, feature: str, bad_value: str) -> Candidate | str:
    """The form with that value, or why there is none to trust."""
    target = arc.target
    if arc.clause:
        bad, doubt = _other_form(lexicon, arc, feature, bad_value)
    else:
        key = target.key, analysis_of(target), feature, bad_value
        if key not in lexicon.other_forms:
            lexicon.other_forms[key] = _other_form(lexicon, arc, feature, bad_value)
        bad, doubt = lexicon.other_forms[key]
    candidate = Candidate(arc, feature, target.feats[feature], bad_value, bad)
    return (
        doubt
        or _controller_is_unsure(lexicon, candidate)
        or _might_agree_elsewhere(lexicon, candidate)
        or _sounds_wrong(lexicon, candidate)
        or candidate
    )


def _other_form(lexicon: Lexicon, arc: Arc, feature: str, bad_value: str) -> tuple[str, str | None]:
    """The form, and any doubt that the target and its clause raise."""
    target = arc.target
    bads = lexicon.forms.get(analysis_of(target, {feature: bad_value}), Counter())
    bad = min(bads, key=lambda form: (-bads[form], form), default=target.key)
    if bad == target.key:
        return bad, NO_OTHER_FORM
    goods = lexicon.forms.get(analysis_of(target), Counter())
    if not (_is_usual(target.key, goods, arc) and _is_usual(bad, bads, arc)):
        return bad, "several forms have the same lemma and features"
    candidate = Candidate(arc, feature, target.feats[feature], bad_value, bad)
    return bad, _differs_in_more(lexicon, candidate) or _might_fit(lexicon, candidate)


def _is_usual(form: str, forms: Counter[str], arc: Arc) -> bool:
    """A verb's forms of one length and first letter are taken for variants of one form."""
    alike = [other for other in forms if (other[0], len(other)) == (form[0], len(form))]
    return (
        sum(forms[each] for each in (alike if arc.clause else [form]))
        >= _USUAL_SHARE * forms.total()
    )


def _differs_in_more(lexicon: Lexicon, candidate: Candidate) -> str | None:
    """Two rare forms may differ in something that is not annotated, such as a comparative."""
    good, bad = candidate.arc.target.key, candidate.bad
    if min(lexicon.count(good), lexicon.count(bad)) >= _WELL_ATTESTED:
        return None
    longest = 4 if candidate.arc.clause else 3
    edits = [edit for edit in SequenceMatcher(None, good, bad).get_opcodes() if edit[0] != "equal"]
    changed = max(
        sum(edit[2] - edit[1] for edit in edits), sum(edit[4] - edit[3] for edit in edits)
    )
    is_small = changed <= longest and (candidate.arc.clause or len(edits) == 1)
    return None if is_small else "the other form may differ in more than the feature"


def _might_fit(lexicon: Lexicon, candidate: Candidate) -> str | None:
    arc, fits = candidate.arc, "the other form might fit too"
    target, readings = arc.target, lexicon.analyses[candidate.bad]
    if arc.clause:
        return fits if _verb_might_fit(lexicon, candidate, arc.clause) else None
    alike: Counter[Feats] = Counter()
    for analysis, count in readings.items():
        if analysis.upos in ("DET", "ADJ"):
            alike[analysis.feats] += count
    if any(
        allows(feats, target.feats, FEATURES) and candidate.feature in dict(feats)
        for feats in alike
    ):
        return fits
    # With the right value in another case or number, it would be wrong by that feature, if at all.
    if _share_allowing(alike, target, [candidate.feature]) > _SLIP_SHARE:
        return fits
    if target.upos == "ADJ":  # a rare adjective has the readings of the others that end like it
        endings = lexicon.ending_feats(target.key, candidate.bad)
        inflected = Counter({f: n for f, n in endings.items() if candidate.feature in dict(f)})
        if (
            candidate.bad not in target.key
            and _share_allowing(inflected, target, FEATURES) > _SLIP_SHARE / 2
        ):
            return fits
    return None


def _share_allowing(
    readings: Counter[Feats], word: Word, features: list[str] | tuple[str, ...]
) -> float:
    allowing = sum(n for feats, n in readings.items() if allows(feats, word.feats, features))
    return allowing / max(readings.total(), 1)


def _verb_might_fit(lexicon: Lexicon, candidate: Candidate, clause: Word) -> bool:
    target = candidate.arc.target
    # Another person's form is often the right person's in another mood, as the German `gebe` is.
    ending = (candidate.bad[-1], target.value("Person"), target.value("Number"))
    if candidate.feature == "Person" and ending in lexicon.mood_endings:
        return True
    marks = [mark.lemma for mark in clause.dependents("mark")]
    is_complement = clause.relation == "ccomp" and not marks
    takes_other_moods = is_complement or not lexicon.mood_markers.isdisjoint(marks)
    for analysis in lexicon.analyses[candidate.bad]:
        feats = dict(analysis.feats)
        if analysis.upos in ("VERB", "AUX") and allows(analysis.feats, target.feats, FEATURES):
            is_like = "Mood" in feats and feats["Mood"] == target.feats.get("Mood")
            if (
                is_like or (feats.get("VerbForm") == "Fin" and "Mood" not in feats)
            ) or takes_other_moods:
                return True
    return False


def _controller_is_unsure(lexicon: Lexicon, candidate: Candidate) -> str | None:
    arc, feature = candidate.arc, candidate.feature
    controller, unsure = arc.controller, "the controller might have the other value"
    if lexicon.takes_either_value((arc.relation, feature), controller.lemma) and (
        controller.upos != "PRON"
    ):
        return unsure
    changed = controller.feats | {feature: candidate.bad_value}
    compared = FEATURES if arc.clause and controller.upos != "PRON" else [feature]
    is_ambiguous = any(
        analysis.upos == controller.upos
        and feature in dict(analysis.feats)
        and allows(analysis.feats, changed, compared)
        for analysis in lexicon.analyses[controller.key]
    )
    if arc.clause:
        looks_unmarked = (
            controller.upos != "PRON"
            and candidate.value == "Plur"
            and controller.key == key_of(controller.lemma)
        )
        is_open = (is_ambiguous or looks_unmarked) and not _is_pinned(lexicon, candidate)
        return unsure if is_open else None
    if feature == "Gender":
        genders = lexicon.genders[controller.lemma]
        is_known = genders.total() > 2 or _is_pinned(lexicon, candidate)
        return unsure if genders[candidate.bad_value] or not is_known else None
    others = lexicon.forms.get(analysis_of(controller, {feature: candidate.bad_value}))
    return unsure if is_ambiguous or not others else None


def _is_pinned(lexicon: Lexicon, candidate: Candidate) -> bool:
    """Whether another modifier of the controller shows the value beyond doubt."""
    arc, wrong = candidate.arc, {candidate.feature: candidate.bad_value}
    for word in arc.controller.dependents("det", "amod"):
        if word is not arc.target and word.value(candidate.feature) == candidate.value:
            readings = lexicon.analyses.get(word.key, Counter())
            wrongly = sum(n for found, n in readings.items() if allows(found.feats, wrong, wrong))
            if readings.total() >= _WELL_ATTESTED and wrongly <= _SLIP_SHARE * readings.total():
                return True
    return False


def _might_agree_elsewhere(lexicon: Lexicon, candidate: Candidate) -> str | None:
    controller, target, clause = candidate.arc[1:]
    rivals: list[Word] = []
    if clause is None:
        # An adjective may be read as that of the noun just before it, or of one higher up.
        if candidate.arc.relation == "amod" and target.previous:
            rivals.append(target.previous)
        higher = controller
        while (
            target.position > higher.position
            and higher.relation in ("nmod", "conj")
            and higher.parent
        ):
            higher = higher.parent
            rivals.append(higher)
    else:
        is_only_a_subject = controller.upos == "PRON" and all(
            dict(analysis.feats).get("Case") in (None, controller.feats.get("Case"))
            for analysis in lexicon.analyses[controller.key]
            if analysis.upos == "PRON"
        )
        if is_only_a_subject and controller.feats.get("Person") != "3":
            return None
        objects = clause.dependents("obj")
        if clause.dependents("cop") and (not is_only_a_subject or lexicon.has_free_order):
            rivals.append(clause)
        if lexicon.has_free_order and not is_only_a_subject:
            rivals += objects
        may_be_an_object = (
            clause.lemma in lexicon.transitive and not objects and not is_only_a_subject
        )
        is_active = controller.label == "nsubj" and not clause.dependents("cop", "expl")
        if lexicon.drops_subjects and may_be_an_object and is_active:
            return "the subject might be read as an object"
    for rival in rivals:
        is_plural_group = rival.dependents("conj") and candidate.bad_value == "Plur"
        if rival.upos in NOMINALS and (
            rival.value(candidate.feature) == candidate.bad_value or is_plural_group
        ):
            return "the other form might agree with another noun"
    return None


def _sounds_wrong(lexicon: Lexicon, candidate: Candidate) -> str | None:
    """As the French `la aspect` and `de le` do, whatever their features."""
    target, bad = candidate.arc.target, candidate.bad
    before, after = target.previous, target.next
    clashes = before and (
        (before.key, bad) in lexicon.contracted
        or (bad[0] != target.key[0] and (before.lemma, bad[0]) in lexicon.elided)
    )
    if after and candidate.arc.relation == "det":
        clashes = clashes or (target.lemma, after.key[0]) in lexicon.elided
    return "the other form would be shortened or contracted here" if clashes else None
