"""Sentences with their reducibility scores and trees."""

from collections.abc import Mapping

from treelens.analyses.reducibility.algorithms import reducibility_tree, word_scores
from treelens.defaults import REDUCIBILITY_EXPONENT
from treelens.parsing.fitted_parser import WINDOWED
from treelens.signals.deletions import Span
from treelens.treebank.sentence import Sentence

FALLBACK = "treelens_fallback"


def annotate(
    sentence: Sentence,
    scores: Mapping[Span, float],
    algorithm: str,
    *,
    reducible_punct: bool = False,
    exponent: float = REDUCIBILITY_EXPONENT,
    windowed: bool = False,
    has_phrases: bool = True,
) -> Sentence:
    """A sentence too long for phrase scoring gets Algorithm R's tree, and a comment says so."""
    falls_back = algorithm == "d" and not has_phrases
    used = "r" if falls_back else algorithm
    tree = reducibility_tree(sentence, scores, used, reducible_punct, exponent)
    shown = [f"{s:.3f}" for s in word_scores(len(tree), scores)] if len(tree) > 1 else None
    return (
        sentence.with_tree(tree.tolist())
        .with_misc("Reducibility", shown)
        .with_misc("Confidence", None)
        .with_comment(FALLBACK, "algorithm R" if falls_back else None)
        .with_comment(WINDOWED, "yes" if windowed else None)
    )
