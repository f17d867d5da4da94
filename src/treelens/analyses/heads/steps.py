"""The workflow's table of heads, and its comparison of models' heads."""

from dataclasses import replace
from functools import lru_cache
from itertools import combinations

import pandas as pd

from treelens.analyses.heads.differences import (
    Tallies,
    head_differences,
    relation_differences,
    with_tests,
)
from treelens.analyses.heads.run import choose_relations, run, tally_heads
from treelens.plan.job import Job
from treelens.scores.frame import write_frame
from treelens.store.corpus import open_corpus


def rank_heads(job: Job) -> None:
    selection, test = job.corpus("selection").first(job.params.size), job.corpus("test")
    relations = choose_relations(selection.sentences, job.scheme)
    write_frame(job.output[0], run(test.model, selection.stream(), test.stream(), relations))


def compare_heads(job: Job) -> None:
    """Beside a causal model, an encoder is scored on the arcs that the causal one can see."""
    corpora = {
        name: (open_corpus(*selection).first(job.params.size), open_corpus(*test))
        for name, (selection, test) in job.params.corpora.items()
    }
    relations = choose_relations(next(iter(corpora.values()))[0].sentences, job.scheme)

    @lru_cache(maxsize=4)
    def tallies(name: str, causal: bool) -> Tallies:
        selection, test = (
            tally_heads(
                replace(side.model, causal=causal), *side.stream(), relations, resample=True
            )
            for side in corpora[name]
        )
        return selection, test

    parts = []
    for a, b in combinations(corpora, 2):
        first, second = corpora[a][0].model, corpora[b][0].model
        sides = [tallies(name, first.causal or second.causal) for name in (a, b)]
        names = {"model_a": a, "model_b": b}
        parts.append(pd.DataFrame(relation_differences(*sides)).assign(level="relation", **names))
        shapes = {(model.causal, model.heads, *model.attention_layers) for model in (first, second)}
        if len(shapes) == 1:
            by_head = head_differences(sides[0], sides[1], first)
            parts += [part.assign(level="head", **names) for part in by_head]
    write_frame(job.output[0], with_tests(pd.concat(parts, ignore_index=True)), decimals=6)
