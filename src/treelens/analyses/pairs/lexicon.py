"""What the treebanks show of a language: its forms, its habits, and which words agree."""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from treelens.analyses.pairs.arcs import FEATURES_OF, arcs_of, finite_verbs, structural_objection
from treelens.analyses.pairs.words import Word

Feats = frozenset[tuple[str, str]]
# A relation and a feature.
Kind = tuple[str, str]

_LONGEST_ENDING = 3
# A language agrees in a kind if the values match this often, and this far beyond chance (kappa).
_LEAST_MATCHING, _LEAST_KAPPA = 0.75, 0.5
# Mismatches beyond this share are no slips of annotation: the language allows them.
_MOST_SLIPS = 0.08


class Analysis(NamedTuple):
    lemma: str
    upos: str
    feats: Feats


class Lexicon:
    """
    forms: for each analysis, how often each form has it
    analyses: the reverse
    genders: how often each lemma has each
    endings: for an adjective's last letters, the features of the forms that end so
    values: for each kind, how often each controller's value stands with each target's
    ordered_values: the same, apart for controllers that come first and those that do not
    matches: for each kind and controller's lemma, how often its targets agreed, and did not
    elided: lemmas, each with a letter before which it is written together with the next word
    contracted: neighbours that were seen as one multi-word token
    mood_markers: the conjunctions that were seen to open a clause in a rarer mood
    mood_endings: the last letter, person and number of verbs in such a mood
    """

    def __init__(self) -> None:
        self.forms: dict[Analysis, Counter[str]] = defaultdict(Counter)
        self.analyses: dict[str, Counter[Analysis]] = defaultdict(Counter)
        self.genders: dict[str, Counter[str]] = defaultdict(Counter)
        self.endings: dict[str, Counter[Feats]] = defaultdict(Counter)
        self.values: dict[Kind, Counter[tuple[str, str]]] = defaultdict(Counter)
        self.matches: dict[tuple[Kind, str], Counter[bool]] = defaultdict(Counter)
        self.elided: set[tuple[str, str]] = set()
        self.contracted: set[tuple[str, str]] = set()
        self.mood_markers: set[str] = set()
        self.mood_endings: set[tuple[str, str | None, str | None]] = set()
        self.ordered_values: dict[tuple[Kind, bool], Counter[tuple[str, str]]] = defaultdict(
            Counter
        )
        self.transitive: set[str] = set()
        self.habits: Counter[str] = Counter()
        # What `wrong_forms` found for a modifier, which is the same in every sentence.
        self.other_forms: dict[tuple[str, Analysis, str, str], tuple[str, str | None]] = {}
        # Ask these only once every sentence has been added.
        self.why_no_agreement = cache(self._why_no_agreement)
        self.wrong_values = cache(self._wrong_values)

    def add(self, words: Sequence[Word]) -> None:
        for word in words:
            if word.is_regular and word.lemma != "_":
                self._add_form(word)
            self._add_habits(word)
        for arc in arcs_of(words):
            for feature in () if structural_objection(arc) else FEATURES_OF[arc.relation]:
                given, taken = arc.controller.value(feature), arc.target.value(feature)
                if given and taken:
                    kind = arc.relation, feature
                    self.values[kind][given, taken] += 1
                    self.ordered_values[kind, arc.controller_is_first][given, taken] += 1
                    self.matches[kind, arc.controller.lemma][given == taken] += 1

    def _add_form(self, word: Word) -> None:
        analysis = analysis_of(word)
        if word.upos == "ADJ" and analysis not in self.analyses[word.key]:
            for length in range(1, _LONGEST_ENDING + 1):
                self.endings[word.key[-length:]][analysis.feats] += 1
        self.analyses[word.key][analysis] += 1
        if genders := word.feats.get("Gender"):
            self.genders[word.lemma].update(genders.split(","))
        if not (word.is_fused or word.is_joined) and any(map(str.isalpha, word.key[:1])):
            self.forms[analysis][word.key] += 1

    def _add_habits(self, word: Word) -> None:
        if word.next and word.leans and not word.is_fused:
            self.elided.add((word.lemma, word.next.key[0]))
        if word.next and word.is_fused and word.span == word.next.span:
            self.contracted.add((word.key, word.next.key))
        if word.relation == "obj" and word.parent:
            self.transitive.add(word.parent.lemma)
            if word.upos == "NOUN":
                self.habits.update(objects=1, early_objects=word.position < word.parent.position)
        for verb in finite_verbs(word)[:1] if word.relation not in ("aux", "cop") else ():
            mood = verb.feats.get("Mood", "Ind")
            if mood not in ("Ind", "Imp"):
                self.mood_markers.update(mark.lemma for mark in word.dependents("mark"))
                self.mood_endings.add((verb.key[-1], verb.value("Person"), verb.value("Number")))
            if mood != "Imp" and word.relation != "conj":
                has_subject = word.dependents("nsubj", "csubj", "expl")
                self.habits.update(clauses=1, subjectless=not has_subject)

    def count(self, key: str) -> int:
        return self.analyses[key].total() if key in self.analyses else 0

    def takes_either_value(self, kind: Kind, lemma: str) -> bool:
        """As `staff` does in number."""
        matches = self.matches.get((kind, lemma), Counter())
        return matches[False] > _MOST_SLIPS * matches.total()

    @property
    def has_free_order(self) -> bool:
        return self.habits["early_objects"] > 0.05 * self.habits["objects"]

    @property
    def drops_subjects(self) -> bool:
        return self.habits["subjectless"] > 0.15 * self.habits["clauses"]

    def _why_no_agreement(self, kind: Kind) -> str | None:
        counts = self.values.get(kind)
        if not counts:
            return "the two words never both have the feature"
        given, taken = (_totals(counts, side) for side in (0, 1))
        if len(taken) < 2 or len(given) < 2:
            (value,) = taken if len(taken) < 2 else given
            return f"only one value is marked, {value}"
        total = counts.total()
        matching = sum(counts[value, value] for value in given) / total
        chance = sum(given[value] * taken[value] for value in given) / total**2
        if matching < _LEAST_MATCHING or matching - chance < _LEAST_KAPPA * (1 - chance):
            return (
                f"no agreement: the values match in {matching:.0%} of {total:,} arcs, and would in "
                f"{chance:.0%} by chance"
            )
        return None

    def _wrong_values(self, kind: Kind, value: str, controller_is_first: bool) -> list[str]:
        """Those that targets take, but next to never under a controller of this value."""
        counts = self.ordered_values[kind, controller_is_first]
        slips = max(1, _MOST_SLIPS * _totals(counts, 0)[value])
        others = sorted(set(_totals(self.values[kind], 1)) - {value})
        return [other for other in others if counts[value, other] <= slips]

    def ending_feats(self, good: str, bad: str) -> Counter[Feats]:
        """The features of adjectives that end as `bad` does, from where it differs from `good`."""
        shared = next(n for n in range(len(bad), -1, -1) if good.startswith(bad[:n]))
        length = max(1, len(bad) - shared)
        return self.endings.get(bad[-min(length, _LONGEST_ENDING) :], Counter())


def analysis_of(word: Word, changes: Mapping[str, str] | None = None) -> Analysis:
    return Analysis(word.lemma, word.upos, frozenset((word.feats | dict(changes or {})).items()))


def allows(feats: Feats, wanted: Mapping[str, str], features: Container[str]) -> bool:
    """A feature that either side lacks rules nothing out."""
    for name, values in feats:
        differs = name in features and wanted.get(name, values) != values
        if differs and set(values.split(",")).isdisjoint(wanted[name].split(",")):
            return False
    return True


def _totals(counts: Counter[tuple[str, str]], side: int) -> Counter[str]:
    totals: Counter[str] = Counter()
    for values, count in counts.items():
        totals[values[side]] += count
    return totals
