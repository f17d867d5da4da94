"""Which heads make the model choose the good sentence?"""

from collections.abc import Sequence

import pandas as pd

from treelens.analyses.heads.result import Heads
from treelens.analyses.trace.result import Trace
from treelens.analyses.trace.run import run
from treelens.errors import TreelensError, Unanswerable, option
from treelens.files import PathLike
from treelens.grammar.kinds import by_kind
from treelens.grammar.minimal_pairs import MinimalPair
from treelens.grammar.sources import Pairs, only_pairs, read_sources
from treelens.head_ranking.chosen import HeadChoice, as_head_table, best_for
from treelens.models.source import ModelArgument, ModelSource
from treelens.options.declaring import with_keywords
from treelens.options.grammar import PairFormat, TraceOptions
from treelens.options.models import Loading

Kinds = dict[str, list[MinimalPair]]


@with_keywords
def trace(
    files: Pairs,
    /,
    model: ModelArgument,
    *,
    test: Pairs | None = None,
    heads: PathLike | Heads | pd.DataFrame | None = None,
    relation: str | None = None,
    options: TraceOptions,
    pair_format: PairFormat,
    loading: Loading,
) -> Trace:
    """Rank every head by its effect on `files`; measure the `top` on `test`, or a held-out half.

    with_: "swap", "mean" or "zero"; by default swap where the pairs have values, and else mean
    pairs: the first so many eligible pairs of each kind, on each side
    heads: what `treelens.heads` gave, or its file, to compare with its best heads for `relation`
    """
    if loading.precision == "int8":
        raise TreelensError("int8 has no gradients to rank the heads by: use float32 or bfloat16")
    source = ModelSource(model, loading)
    table = as_head_table(heads)
    if table is None and (heads is not None or relation):
        raise TreelensError(
            f"give the table of heads to compare with: {option('heads', 'heads.tsv')}"
        )

    selection = by_kind(only_pairs(read_sources(files, pair_format)))
    tests = None if test is None else by_kind(only_pairs(read_sources(test, pair_format)))
    if tests and len(tests) == len(selection) == 1:
        tests = dict(zip(selection, tests.values(), strict=True))
    tracking = {
        kind: _tracking(table, relation, given, options.top) for kind, given in selection.items()
    }

    skipped = {
        kind: "only the test pairs have it." for kind in tests or () if kind not in selection
    }
    found = []
    with source.open(with_head=True) as loaded:
        loaded.sites.check_heads()
        for choice in filter(None, tracking.values()):
            choice.require_model(loaded.info)
        for kind, given in selection.items():
            try:
                if tests and kind not in tests:
                    raise Unanswerable("the test pairs lack it.")
                found.append(
                    run(
                        loaded,
                        kind,
                        given,
                        tests[kind] if tests else None,
                        options,
                        tracking[kind],
                    )
                )
            except Unanswerable as cause:
                skipped[kind] = str(cause)
    if not found:
        raise Unanswerable(
            "\n".join(f"cannot trace {kind}: {why}" for kind, why in skipped.items())
        )
    return Trace(loaded.info, options.scoring, found, skipped)


def _tracking(
    table: pd.DataFrame | None, relation: str | None, pairs: Sequence[MinimalPair], top: int
) -> HeadChoice | None:
    if table is None:
        return None
    if not (relation := relation or pairs[0].text("relation")):
        raise TreelensError(
            f"say whose heads to compare with, as with {option('relation', 'nsubj')}"
        )
    return best_for(table, relation, top)
