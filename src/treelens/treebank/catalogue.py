"""The treebanks of Universal Dependencies: what each has, and which one a name means."""

import csv
import difflib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

from treelens.errors import TreelensError
from treelens.home import HOME

RELEASE = "r2.16"
# With fewer sentences to select on or to test on, a study could say nothing.
FEWEST_SENTENCES = 20
# A treebank with fewer words gives too few minimal pairs for a verdict.
_FEWEST_WORDS_FOR_PAIRS = 2000
# A language's default is no larger than this, where another will do: it must be downloaded.
_MOST_WORDS = 10**6


class Split(NamedTuple):
    """`files` maps each file's name to its git blob ID, or to None where that is unknown."""

    sentences: int
    words: int
    files: dict[str, str | None]


@dataclass(frozen=True)
class UdTreebank:
    name: str
    language: str
    code: str
    family: str
    licence: str
    has_text: bool
    has_lemmas: bool
    has_features: bool
    splits: dict[str, Split]

    @property
    def words(self) -> int:
        return sum(split.words for split in self.splits.values())

    @property
    def is_commercial(self) -> bool:
        return "-NC" not in self.licence

    @property
    def selection_split(self) -> str | None:
        """The split to select on. None means that the test split must be cut in two."""
        sizes = {name: split.sentences for name, split in self.splits.items()}
        return next((n for n in ("dev", "train") if sizes.get(n, 0) >= FEWEST_SENTENCES), None)

    @property
    def obstacle(self) -> str | None:
        """Why a study can ask nothing of it."""
        if not self.has_text:
            return "its text is withheld, since that is licensed apart"
        tested = self.splits["test"].sentences
        if tested < FEWEST_SENTENCES * (1 if self.selection_split else 2):
            return (
                f"it is too small: its test split has {tested} sentences, and a study needs "
                f"{FEWEST_SENTENCES} to select on and as many to test on"
            )
        return None

    @property
    def questions(self) -> list[str]:
        """The analyses that it can serve. Whether it gives pairs shows only once it is read."""
        if self.obstacle:
            return []
        gives_pairs = self.splits["test"].words >= _FEWEST_WORDS_FOR_PAIRS
        has_forms = gives_pairs and self.has_lemmas and self.has_features
        return ["trees", "heads", *["judge"] * gives_pairs, *["trace"] * has_forms]

    def describe(self) -> str:
        use = "" if self.is_commercial else ", for non-commercial use only"
        return f"{self.name} of UD {RELEASE[1:]} (licence: {self.licence}{use})"


@cache
def catalogue() -> dict[str, UdTreebank]:
    treebanks: dict[str, UdTreebank] = {}
    with open(HOME / f"resources/ud-{RELEASE}.tsv", encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            name, language, code, family, licence = (
                row[key] for key in ("treebank", "language", "code", "family", "licence")
            )
            text, lemmas, features = (row[key] == "yes" for key in ("text", "lemmas", "features"))
            new = UdTreebank(name, language, code, family, licence, text, lemmas, features, {})
            files = dict(zip_longest(row["files"].split(), row["git_blobs"].split()))
            split = Split(int(row["sentences"]), int(row["words"]), files)
            treebanks.setdefault(name, new).splits[row["split"]] = split
    return treebanks


def _plain(name: str) -> str:
    return name.strip().casefold().removeprefix("ud_").replace("_", " ")


def treebanks_named(name: str) -> list[UdTreebank]:
    """The treebank of that name, or all of the language with that name or code."""
    return [
        treebank
        for treebank in catalogue().values()
        if _plain(name) in map(_plain, (treebank.name, treebank.language, treebank.code))
    ]


def find_treebank(name: str) -> UdTreebank:
    """A language's name or code stands for its default treebank."""
    if candidates := treebanks_named(name):
        return default_among(candidates)
    known = {_plain(n): n for each in catalogue().values() for n in (each.language, each.name)}
    close = [known[match] for match in difflib.get_close_matches(_plain(name), known, cutoff=0.7)]
    hint = f"Did you mean {' or '.join(close)}? " if close else ""
    raise TreelensError(
        f"UD {RELEASE[1:]} has no treebank or language {name!r}. {hint}`treelens treebanks` "
        "lists them all."
    )


def default_among(candidates: list[UdTreebank]) -> UdTreebank:
    """The largest of those that meet most of these wishes, each wish outweighing all later ones."""
    wishes: list[Callable[[UdTreebank], object]] = [
        lambda treebank: treebank.has_text,
        lambda treebank: not treebank.obstacle,
        lambda treebank: treebank.has_lemmas and treebank.has_features,
        lambda treebank: treebank.selection_split,
        lambda treebank: treebank.words <= _MOST_WORDS,
        lambda treebank: 2 * treebank.words >= max(other.words for other in candidates),
        lambda treebank: treebank.is_commercial,
    ]
    for wish in wishes:
        candidates = list(filter(wish, candidates)) or candidates
    return max(candidates, key=lambda treebank: treebank.words)
