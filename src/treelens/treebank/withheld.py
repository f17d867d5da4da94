"""Treebanks whose text is licensed apart, and so has `_` for each word."""

from collections.abc import Sequence

from treelens.errors import TreelensError
from treelens.treebank.sentence import Sentence


def describe_withheld(sentences: Sequence[Sentence]) -> str | None:
    """None if all have their words. A lone `_` among real sentences is a word."""
    blank = [number for number, sentence in enumerate(sentences, 1) if set(sentence.words) == {"_"}]
    if len(blank) < len(sentences):
        blank = [number for number in blank if len(sentences[number - 1]) > 2]
    if not blank:
        return None
    return (
        f"the words of {len(blank)} of {len(sentences)} sentences are withheld (every FORM is _), "
        f"first in sentence {blank[0]}, so no model can read them. Restore the text as the "
        "treebank's README says, or remove those sentences."
    )


def require_words(sentences: Sequence[Sentence], source: str = "") -> None:
    if cause := describe_withheld(sentences):
        raise TreelensError(f"{source}: {cause}" if source else cause)
