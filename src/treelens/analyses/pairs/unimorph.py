"""Further forms from a file of UniMorph, which has a lemma, a form and its tags on each line."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product

from treelens.analyses.pairs.lexicon import Analysis, Lexicon, allows
from treelens.analyses.pairs.words import FEATURES, key_of
from treelens.errors import Fault, InputError

_TAGS = {
    "Number": {"SG": "Sing", "PL": "Plur", "DU": "Dual"},
    "Person": {"1": "1", "2": "2", "3": "3"},
    "Gender": {"MASC": "Masc", "FEM": "Fem", "NEUT": "Neut"},
    "Case": {
        **{
            tag.upper(): tag
            for tag in ("Nom", "Acc", "Gen", "Dat", "Ins", "Abl", "Voc", "Erg", "Abs")
        },
        **{"LOC": "Loc", "PRT": "Par", "IN+ESS": "Ine", "IN+ABL": "Ela", "IN+ALL": "Ill"},
        **{"AT+ESS": "Ade", "AT+ABL": "Abl", "AT+ALL": "All"},
    },
    "Mood": {"IND": "Ind", "SBJV": "Sub", "IMP": "Imp", "COND": "Cnd"},
    "VerbForm": {"NFIN": "Inf", "V.PTCP": "Part", "V.CVB": "Conv"},
}
_FEATURE_OF = {tag: (name, value) for name, tags in _TAGS.items() for tag, value in tags.items()}
_UPOS = {"N": ("NOUN",), "ADJ": ("ADJ",), "V": ("VERB", "AUX"), "DET": ("DET",), "PRO": ("PRON",)}

# For each lemma, its forms with their tags.
Inflections = dict[str, list[tuple[str, frozenset[str]]]]


def parse_unimorph(lines: Sequence[str], source: str) -> Inflections | None:
    """None if the file is none of UniMorph's."""
    rows = [
        (n, line.split("\t")) for n, line in enumerate(lines, 1) if line.strip() and line[0] != "#"
    ]
    if not rows or not 3 <= len(rows[0][1]) <= 4:
        return None
    inflections: Inflections = defaultdict(list)
    for number, cells in rows:
        # A spreadsheet may have put quotation marks around each cell.
        lemma, form, tags, *_ = (*(cell.strip('" ') for cell in cells), "", "")
        if not (lemma and form and tags) or (";" in lemma + form and ";" not in tags):
            fault = Fault(number, "a line of UniMorph has a lemma, a form and tags, between tabs")
            raise InputError(source, [fault])
        if " " not in form:
            features = frozenset(re.split("[;(),]", tags.upper()))
            inflections[key_of(lemma)].append((key_of(form), features))
    return inflections


def add_inflections(lexicon: Lexicon, inflections: Inflections) -> None:
    """Each word of the treebanks gets the forms whose tags differ from its own only in agreement.

    Those take over the features that UniMorph lacks. Every entry also counts as a reading of its
    form, which shows where a bad form might fit after all.
    """
    for (lemma, upos), analyses in list(lexicon.paradigms.items()):
        entries = [
            (
                form,
                _feats(tags),
                {tag for tag in tags if _FEATURE_OF.get(tag, " ")[0] not in FEATURES},
            )
            for form, tags in inflections.get(key_of(lemma), ())
            if any(upos in _UPOS.get(tag.partition(".")[0], ()) for tag in tags)
        ]
        for analysis in list(analyses):
            own = [
                (feats, rest)
                for form, feats, rest in entries
                if form in lexicon.forms[analysis] and allows(analysis.feats, feats, feats)
            ]
            for (own_feats, own_rest), (form, feats, rest) in product(own[:1], entries):
                kept = {
                    name: value
                    for name, value in analysis.feats
                    if name not in own_feats or name in feats
                }
                changed = kept | {name: value for name, value in feats.items() if name in FEATURES}
                other = analysis._replace(feats=frozenset(changed.items()))
                if rest == own_rest and other not in lexicon.forms:
                    lexicon.add_form(form, other)
                    lexicon.analyses[form][other] += 1
        for form, feats, _ in entries:
            finite = {"VerbForm": "Fin"} if upos in _UPOS["V"] else {}
            lexicon.analyses[form].setdefault(
                Analysis(lemma, upos, frozenset((finite | feats).items())), 1
            )


def _feats(tags: Iterable[str]) -> dict[str, str]:
    return dict(_FEATURE_OF[tag] for tag in sorted(tags) if tag in _FEATURE_OF)
