"""Does the model get the grammar right?"""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from treelens.analyses.judge.eligible import check_choice, check_convention
from treelens.analyses.judge.paradigms import Items, Pairs, by_paradigm, read_sources
from treelens.analyses.judge.result import Judgement
from treelens.analyses.judge.run import NOT_CAUSAL, column_for, run
from treelens.analyses.judge.surprisal import Surprisals, word_surprisals
from treelens.api.arguments import checked, each_of
from treelens.api.trees import Text
from treelens.defaults import DEVICE, PRECISION, START
from treelens.errors import TreelensError
from treelens.models.source import ModelArgument, ModelSource
from treelens.signals.terms import PLL_KINDS
from treelens.treebank.minimal_pairs import MinimalPair, PairFormat, plain_name, tidy
from treelens.treebank.sentence import Sentence


@checked
def judge(
    files: Pairs,
    /,
    model: ModelArgument | Sequence[ModelArgument] | Mapping[str, ModelArgument],
    *,
    scoring: str = "sentence",
    pll: str = "word",
    pairs: int | None = None,
    good: str | None = None,
    bad: str | None = None,
    layout: str | None = None,
    by: str | None = None,
    control: str | None = None,
    revision: str | None = None,
    trust_remote_code: bool = False,
    precision: str = PRECISION,
    device: str = DEVICE,
    start: str = START,
    cache: bool | None = None,
) -> Judgement:
    """How often one model, or each of several, finds the good sentence of a pair the likelier.

    files: "blimp", "syntaxgym", their paradigms' names, paths, a frame, or (good, bad) sentences
    model: one, a list, or a dict that names them
    pairs: the first so many eligible pairs of each paradigm
    good, bad, layout: for a file that does not show which sentence is the good one
    by: a column to group by, in place of the phenomenon
    control: "random", for an untrained copy of each model
    """
    check_convention(scoring, pll)
    loading = (revision, trust_remote_code, precision, device, cache, start)
    models = _named(model)
    ModelSource(models[0][1], *loading, control=control)  # refuses wrong options before any work
    paradigms = by_paradigm(read_sources(files, PairFormat(good, bad, layout)))
    column = by and _grouping_column(by, paradigms)
    answers = []
    names: Counter[str] = Counter()
    for given_name, given in models:
        with ModelSource(given, *loading, control=control).open(with_head=True) as loaded:
            name = given_name or loaded.info.title
            names[name] += 1
            name += f" ({names[name]})" if names[name] > 1 else ""
            answers.append(run(loaded, name, paradigms, scoring, pll, pairs))
        del loaded  # so that two large models are never held at once
    if all(each.frame["left_out"].eq(NOT_CAUSAL).all() for each in answers):
        raise TreelensError(f"SyntaxGym needs a causal model, and {answers[0].name} is masked")
    return Judgement(answers, column)


def _named(given: Any) -> list[tuple[str | None, ModelArgument]]:
    if isinstance(given, Mapping):
        models: list[tuple[str | None, Any]] = [(str(name), each) for name, each in given.items()]
    elif isinstance(given, list | tuple) and all(
        isinstance(each, str | os.PathLike | tuple | list) for each in given
    ):
        models = [(None, each) for each in given]
    else:
        models = [(None, given)]
    if not models:
        raise TreelensError("give at least one model")
    return models


def _grouping_column(by: str, paradigms: Mapping[str, Items]) -> str:
    pairs = (
        item for items in paradigms.values() for item in items if isinstance(item, MinimalPair)
    )
    columns = {"paradigm": "paradigm", "phenomenon": "phenomenon"}
    columns |= {name: column_for(name) for pair in pairs for name in pair.columns}
    for name in sorted(columns, key=lambda name: name != by):
        if plain_name(name) == plain_name(by):
            return columns[name]
    raise TreelensError(f"the pairs have no column {by!r}. They have: {', '.join(columns)}")


@checked
def surprisal(
    sentences: str | Iterable[Text],
    model: ModelArgument,
    *,
    pll: str = "word",
    revision: str | None = None,
    trust_remote_code: bool = False,
    precision: str = PRECISION,
    device: str = DEVICE,
    start: str = START,
    cache: bool | None = None,
) -> Surprisals:
    """A frame of each word's `surprisal` in nats, with its `sentence`, `position` and `pieces`.

    A string is split at its spaces, so a word keeps its punctuation. A list of words, or a tree, is
    read with a space between the words. A masked model gives pseudo-log-likelihoods.
    """
    check_choice("pll", pll, PLL_KINDS)
    source = ModelSource(model, revision, trust_remote_code, precision, device, cache, start)
    given = (
        [sentences] if isinstance(sentences, str | Sentence) else each_of(sentences, "sentences")
    )
    words = [_words_of(sentence, number) for number, sentence in enumerate(given)]
    with source.open(with_head=True) as loaded:
        return word_surprisals(loaded, words, pll)


def _words_of(sentence: Text, number: int) -> list[str]:
    if isinstance(sentence, str):
        sentence = sentence.split()
    words = sentence.words if isinstance(sentence, Sentence) else list(each_of(sentence, "words"))
    if not words or not all(isinstance(word, str) and word.strip() for word in words):
        raise TreelensError(f"sentence {number} is empty, or holds something that is no word")
    return list(map(tidy, words))
