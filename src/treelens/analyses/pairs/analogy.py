"""Forms of verbs that the lexicon lacks, in a language that mostly just adds a suffix."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from treelens.analyses.pairs.lexicon import Lexicon

# This share of all the verbs that show both values must differ by a suffix alone.
_SUFFIXING_SHARE = 0.6
# So many verbs of one ending must take the same suffix, and be this share of that ending's.
_LEAST_ALIKE, _ALIKE_SHARE = 3, 0.7

# A verb's last two letters, with its number and person.
Ending = tuple[str, str | None, str | None]


def ending_of(form: str, feats: Mapping[str, str]) -> Ending:
    return form[-2:], feats.get("Number"), feats.get("Person")


def suffixes_by_ending(lexicon: Lexicon, feature: str, value: str, other: str) -> dict[Ending, str]:
    """What is added to a verb to turn one value of the feature into the other."""
    seen: dict[Ending, Counter[str]] = defaultdict(Counter)
    for analysis, forms in lexicon.forms.items():
        feats = dict(analysis.feats)
        if (
            analysis.upos != "VERB"
            or feats.get(feature) != value
            or feats.get("VerbForm", "Fin") != "Fin"
        ):
            continue
        changed = analysis._replace(feats=frozenset((feats | {feature: other}).items()))
        form = forms.most_common(1)[0][0]
        for longer, _ in lexicon.forms.get(changed, Counter()).most_common(1):
            seen[ending_of(form, feats)][
                longer[len(form) :] if longer.startswith(form) else ""
            ] += 1
    every = sum(seen.values(), Counter[str]())
    if every[""] > (1 - _SUFFIXING_SHARE) * every.total():
        return {}
    return {
        ending: suffix
        for ending, suffixes in seen.items()
        for suffix, count in suffixes.most_common(1)
        if suffix and count >= max(_LEAST_ALIKE, _ALIKE_SHARE * suffixes.total())
    }
