"""Does the model need those heads?"""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from treelens.analyses.ablation.run import REPLACEMENTS, Ablation, PairTest
from treelens.analyses.heads.chosen import HeadChoice, as_head_table, best_for, named_heads
from treelens.analyses.heads.result import Heads
from treelens.analyses.judge.eligible import check_choice
from treelens.analyses.judge.paradigms import Pairs, only_pairs, read_sources
from treelens.api.arguments import checked
from treelens.defaults import ABLATED_HEADS, ABLATION_CONTROLS, DEVICE, PRECISION, START
from treelens.errors import TreelensError, option
from treelens.files import PathLike
from treelens.models.identity import Head
from treelens.models.source import ModelArgument, ModelSource
from treelens.signals.terms import SCORINGS
from treelens.treebank.minimal_pairs import PairFormat


@checked
def ablate(
    files: Pairs,
    /,
    model: ModelArgument,
    *,
    heads: PathLike | Heads | pd.DataFrame | Iterable[Head | str] | None = None,
    relation: str | None = None,
    top: int = ABLATED_HEADS,
    head: str | Iterable[Head | str] | None = None,
    with_: str = "zero",
    controls: int = ABLATION_CONTROLS,
    scoring: str = "sentence",
    pairs: int | None = None,
    good: str | None = None,
    bad: str | None = None,
    layout: str | None = None,
    revision: str | None = None,
    trust_remote_code: bool = False,
    precision: str = PRECISION,
    device: str = DEVICE,
    start: str = START,
    cache: bool | None = None,
) -> Ablation:
    """Score minimal pairs intact, without some heads, and without random sets like them.

    files: as for `judge`; `pairs` takes the first so many eligible ones of each file
    heads: what `treelens.heads` gave, or its file, of which the `top` for `relation` are removed;
        or a list such as [(3, 4), "5-10"]
    head: such a list; a table in `heads` then only gives their DepAcc
    with_: "zero", or "mean" for each head's mean output
    """
    check_choice("scoring", scoring, SCORINGS)
    check_choice("replacement", with_, REPLACEMENTS)
    source = ModelSource(model, revision, trust_remote_code, precision, device, cache, start)
    removed = _choose(heads, relation, top, head)
    by_file = only_pairs(read_sources(files, PairFormat(good, bad, layout)))
    with source.open(with_head=True) as loaded:
        removed.require_model(loaded.info)
        return PairTest(loaded, by_file, scoring, pairs).run(removed, controls, with_)


def _choose(heads: Any, relation: str | None, top: int, head: Any) -> HeadChoice:
    table = as_head_table(heads)
    if table is None:
        if (heads is None) == (head is None):
            raise TreelensError(
                f"name the heads once: with {option('head', '3-4')}, or with "
                f"{option('heads', 'heads.tsv')} and {option('relation', 'nsubj')}"
            )
        return HeadChoice(named_heads(heads if head is None else head), relation)
    if relation is None:
        raise TreelensError(f"say whose heads to remove, as with {option('relation', 'nsubj')}")
    if head is not None:
        return HeadChoice(named_heads(head), relation, table)
    return best_for(table, relation, top)
