"""Test sentences that a selection has already seen."""

import hashlib
from collections.abc import Collection, Iterable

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
