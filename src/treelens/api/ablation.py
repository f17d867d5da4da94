"""Does the model need those heads?"""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from treelens.analyses.ablation.run import Ablation, PairTest
from treelens.analyses.heads.result import Heads
from treelens.errors import TreelensError, option
from treelens.files import PathLike
from treelens.grammar.sources import Pairs, only_pairs, read_sources
from treelens.head_ranking.chosen import HeadChoice, as_head_table, best_for, named_heads
from treelens.models.identity import Head
from treelens.models.source import ModelArgument, ModelSource
from treelens.options.declaring import with_keywords
from treelens.options.grammar import AblateOptions, PairFormat
from treelens.options.models import Loading


@with_keywords
def ablate(
    files: Pairs,
    /,
    model: ModelArgument,
    *,
    heads: PathLike | Heads | pd.DataFrame | Iterable[Head | str] | None = None,
    relation: str | None = None,
    head: str | Iterable[Head | str] | None = None,
    options: AblateOptions,
    pair_format: PairFormat,
    loading: Loading,
) -> Ablation:
    """Score minimal pairs intact, without some heads, and without random sets like them.

    files: as for `judge`; `pairs` takes the first so many eligible ones of each file
    heads: what `treelens.heads` gave, or its file, of which the `top` for `relation` are removed;
        or a list such as [(3, 4), "5-10"]
    head: such a list; a table in `heads` then only gives their DepAcc
    with_: "zero", or "mean" for each head's mean output
    """

    source = ModelSource(model, loading)
    removed = _choose(heads, relation, options.top, head)
    by_file = only_pairs(read_sources(files, pair_format))
    with source.open(with_head=True) as loaded:
        removed.require_model(loaded.info)
        return PairTest(loaded, by_file, options.scoring, options.pairs).run(
            removed, options.controls, options.replacement
        )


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
