"""A value for each word."""

from collections.abc import Iterable

from treelens.api.trees import Text, each_of
from treelens.errors import TreelensError
from treelens.grammar.minimal_pairs import tidy
from treelens.grammar.surprisal import Surprisals, word_surprisals
from treelens.models.source import ModelArgument, ModelSource
from treelens.options.declaring import with_keywords
from treelens.options.grammar import Masking
from treelens.options.models import Loading
from treelens.treebank.sentence import Sentence


@with_keywords
def surprisal(
    sentences: str | Iterable[Text],
    model: ModelArgument,
    *,
    options: Masking,
    loading: Loading,
) -> Surprisals:
    """A frame of each word's `surprisal` in nats, with its `sentence`, `position` and `pieces`.

    A string is split at its spaces, so a word keeps its punctuation. A list of words, or a tree, is
    read with a space between the words. A masked model gives pseudo-log-likelihoods.
    """

    source = ModelSource(model, loading)
    given = (
        [sentences] if isinstance(sentences, str | Sentence) else each_of(sentences, "sentences")
    )
    words = [_words_of(sentence, number) for number, sentence in enumerate(given)]
    with source.open(with_head=True) as loaded:
        return word_surprisals(loaded, words, options.pll)


def _words_of(sentence: Text, number: int) -> list[str]:
    if isinstance(sentence, str):
        sentence = sentence.split()
    words = sentence.words if isinstance(sentence, Sentence) else list(each_of(sentence, "words"))
    if not words or not all(isinstance(word, str) and word.strip() for word in words):
        raise TreelensError(f"sentence {number} is empty, or holds something that is no word")
    return list(map(tidy, words))
