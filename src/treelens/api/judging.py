"""Does the model get the grammar right?"""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from treelens.analyses.judge.result import Judgement
from treelens.analyses.judge.run import NOT_CAUSAL, column_for, run
from treelens.errors import TreelensError
from treelens.grammar.minimal_pairs import MinimalPair, plain_name
from treelens.grammar.sources import Items, Pairs, by_paradigm, read_sources
from treelens.models.source import ModelArgument, ModelSource
from treelens.options.declaring import with_keywords
from treelens.options.grammar import JudgeOptions, PairFormat
from treelens.options.models import LoadingOrControl


@with_keywords
def judge(
    files: Pairs,
    /,
    model: ModelArgument | Sequence[ModelArgument] | Mapping[str, ModelArgument],
    *,
    by: str | None = None,
    options: JudgeOptions,
    pair_format: PairFormat,
    loading: LoadingOrControl,
) -> Judgement:
    """How often one model, or each of several, finds the good sentence of a pair the likelier.

    files: "blimp", "syntaxgym", their paradigms' names, paths, a frame, or (good, bad) sentences
    model: one, a list, or a dict that names them
    pairs: the first so many eligible pairs of each paradigm
    good, bad, layout: for a file that does not show which sentence is the good one
    by: a column to group by, in place of the phenomenon
    control: "random", for an untrained copy of each model
    """

    models = _named(model)
    ModelSource(models[0][1], loading)  # refuses wrong options before any work
    paradigms = by_paradigm(read_sources(files, pair_format))
    column = by and _grouping_column(by, paradigms)
    answers = []
    names: Counter[str] = Counter()
    for given_name, given in models:
        with ModelSource(given, loading).open(with_head=True) as loaded:
            name = given_name or loaded.info.title
            names[name] += 1
            name += f" ({names[name]})" if names[name] > 1 else ""
            answers.append(
                run(loaded, name, paradigms, options.scoring, options.pll, options.pairs)
            )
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
