"""Scoring one checkpoint. Its attention is stored only while this runs."""

from collections.abc import Sequence

import pandas as pd

from treelens.jobs.corpus import Corpus
from treelens.jobs.depacc import depacc_rows
from treelens.jobs.evaluation import chain_rows, tree_columns, tree_rows
from treelens.jobs.head_maps import rank_heads
from treelens.jobs.selection import select_on
from treelens.plan.trials import Selection, method_of, usual_root
from treelens.scores.rows import Row
from treelens.signals.features import temporary_features
from treelens.signals.identity import ModelSpec
from treelens.signals.model import load_model
from treelens.treebank.modify import modify_sentence
from treelens.treebank.schemes import Scheme
from treelens.treebank.sentence import Sentence


def score_checkpoint(
    spec: ModelSpec,
    step: int,
    treebanks: tuple[list[Sentence], list[Sentence]],
    selections: Sequence[Selection],
    scheme: Scheme,
    scratch: str,
) -> tuple[list[Row], pd.DataFrame]:
    """`treebanks` are the selection and the test set; `selections` begin with the ensembles."""
    model = load_model(spec)
    words = [[sentence.words for sentence in own] for own in treebanks]
    with (
        temporary_features("attention", model, words[0], scratch) as first,
        temporary_features("attention", model, words[1], scratch) as second,
    ):
        selection = Corpus(treebanks[0], first, model.info, model.tokenizer.measure(words[0]))
        test = Corpus(treebanks[1], second, model.info, model.tokenizer.measure(words[1]))
        size = selections[0].size
        marks = {"experiment": "checkpoints", "step": step}
        marks |= {"language": selections[0].language, "model": selections[0].model}
        shared = tree_columns(test, scheme) | marks
        rows = list(chain_rows(test.sentences, shared))
        for own in selections:
            is_modified = method_of(own.method).trees == "modified" and scheme.modifiable
            fit_on, score_on = (_modified(c) if is_modified else c for c in (selection, test))
            parser, root = select_on(fit_on, own, size, scheme), usual_root(own.method)
            trees = list(test.parse(parser, root=root))
            rows += tree_rows(
                test.sentences, trees, parser, shared | own._asdict() | {"root": root}
            )
            if own.method == "ensembles":
                settings = marks | {"scheme": "modified" if is_modified else scheme.name}
                runs = [(own._asdict(), parser)]
                rows += depacc_rows(score_on, fit_on.sentences[:size], runs, scheme, settings)
        return rows, rank_heads(selection, test, size, scheme)


def _modified(corpus: Corpus) -> Corpus:
    return corpus._replace(sentences=list(map(modify_sentence, corpus.sentences)))
