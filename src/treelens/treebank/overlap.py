"""Test sentences that a selection has already seen."""

import hashlib
from collections.abc import Collection, Iterable, Sequence

from treelens.errors import TreelensError
from treelens.treebank.sentence import Sentence, normal_words

# The comment on a parsed sentence that its parser was selected on.
SEEN = "treelens_seen_in_selection"


def sentence_key(sentence: Sentence) -> str:
    """Short, and no copy of the text, so that a parser file can list its sentences."""
    return hashlib.sha256("\t".join(normal_words(sentence)).encode()).hexdigest()[:12]


def sentence_keys(sentences: Iterable[Sentence]) -> frozenset[str]:
    return frozenset(map(sentence_key, sentences))


def count_overlap(seen: Collection[str], sentences: Iterable[Sentence]) -> int:
    return sum(sentence_key(sentence) in seen for sentence in sentences)


def describe_overlap(overlap: int, sentences: int) -> str:
    return (
        f"{overlap:,} of {sentences:,} test sentences are also in the selection data, so scores "
        "may be too high"
    )


def without_tested(selection: Sequence[Sentence], tested: Collection[str]) -> list[Sentence]:
    """The selection, less its sentences whose keys are among the `tested` ones."""
    kept = [sentence for sentence in selection if sentence_key(sentence) not in tested]
    if not kept:
        raise TreelensError(
            "every selection sentence is also in the test set, so none is left to select on: "
            "give two different sets of sentences"
        )
    return kept


def describe_dropped(count: int) -> str:
    return f"{count:,} selection sentences are left out, since they are also in the test set"
