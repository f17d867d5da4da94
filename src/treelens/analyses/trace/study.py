"""Which of a language's pairs a study hands to `trace_kinds`, and to another language's heads."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd

from treelens.analyses.trace.plan import TraceSettings
from treelens.analyses.trace.records import KindTrace, NotTraced, Transfer
from treelens.analyses.trace.result import Trace
from treelens.analyses.trace.run import NO_GRADIENTS, KindToTrace, trace_kinds
from treelens.analyses.trace.transfer import transfer_heads
from treelens.errors import Unanswerable
from treelens.grammar.intake import ENOUGH_PAIRS
from treelens.grammar.kinds import by_kind, kind_name, phenomenon_of, phenomenon_rank
from treelens.grammar.minimal_pairs import MinimalPair
from treelens.grammar.sampling import values_in_turn
from treelens.head_ranking.chosen import best_for
from treelens.interventions.edits import Means
from treelens.interventions.trial import PairTrial

if TYPE_CHECKING:
    from treelens.models.model import Model

Kinds = Mapping[str, Sequence[MinimalPair]]
# From a treebank's role to its pairs, by file.
PairsOf = Callable[[str], Mapping[str, list[MinimalPair]]]

SKIPPED = NotTraced("`trace.skip_languages` leaves this language out")
_TOO_FEW = (
    "the treebanks give too few pairs of agreement or government to trace. Name a larger "
    "treebank, or a `lexicon`"
)
_UNASKABLE = "the model can be asked none of the pairs. Try another `trace.kind`"


def trace_language(
    pairs_of: PairsOf,
    load: Callable[[], "Model"],
    settings: TraceSettings,
    head_table: pd.DataFrame | None = None,
) -> Trace | NotTraced:
    """Trace seeded samples of one kind of each phenomenon. `load` gives the model, if needed."""
    try:
        selection, test = (by_kind(pairs_of(role)) for role in ("selection", "evaluation"))
    except Unanswerable as cause:
        return NotTraced(str(cause), cause.details)
    try:
        names = kinds_to_trace(selection, test, settings.kind)
    except Unanswerable as cause:
        return NotTraced(_TOO_FEW, _as_sentence(cause))
    try:
        model = load()
    except Unanswerable as cause:
        return NotTraced(str(cause))
    if model.precision == "int8":
        return NotTraced(NO_GRADIENTS)
    kinds: list[KindToTrace] = []
    for name in names if settings.other_pairs else names[:1]:
        options = replace(settings, pairs=settings.other_pairs, path=False) if kinds else settings
        relation, tracking = selection[name][0].text("relation"), None
        if head_table is not None and relation in set(head_table["relation"]):
            tracking = best_for(head_table, relation, settings.top)
        sides = values_in_turn(selection[name]), values_in_turn(test[name])
        kinds.append(KindToTrace(name, *sides, options, tracking))
    try:
        return trace_kinds(model, kinds)
    except Unanswerable as cause:
        return NotTraced(_UNASKABLE, _as_sentence(cause))


def kinds_to_trace(selection: Kinds, test: Kinds, wanted: str) -> list[str]:
    """Choose one kind of each phenomenon, by its pairs on the side with fewer.

    `wanted` leads if it can. Word order has no values to swap and is slow, so it must be wanted.
    """
    sizes = {
        kind: min(len(pairs), len(test.get(kind, ())))
        for kind, pairs in selection.items()
        if kind == wanted or phenomenon_of(kind) != "order"
    }
    enough = [kind for kind, size in sizes.items() if size >= ENOUGH_PAIRS]
    if not enough:
        raise Unanswerable(_describe_shortage(selection, test, sizes))
    enough.sort(key=lambda kind: (kind != wanted, phenomenon_rank(kind), -sizes[kind]))
    firsts: dict[str, str] = {}
    for kind in enough:
        firsts.setdefault(phenomenon_of(kind), kind)
    return list(firsts.values())


def _describe_shortage(selection: Kinds, test: Kinds, sizes: Mapping[str, int]) -> str:
    text = f"A kind needs {ENOUGH_PAIRS} pairs to rank the heads, and as many to test them."
    if sizes:
        largest = max(sizes, key=sizes.__getitem__)
        counts = f"{len(selection[largest])} and {len(test.get(largest, ()))}"
        text += f" The largest, {kind_name(largest)}, has {counts}."
    if order := next((kind for kind in selection if kind not in sizes), None):
        text += f" Word order is traced only if `trace.kind` names it, as {order}."
    return text


def _as_sentence(cause: Exception) -> str:
    text = str(cause).rstrip(".")
    return f"{text[0].upper()}{text[1:]}."


def borrow_heads(
    source: str,
    lent: KindTrace,
    means: Means,
    pairs_of: PairsOf,
    load: Callable[[], "Model"],
    settings: TraceSettings,
) -> Transfer:
    """Change the heads of the language `source`, with its means, on this one's test pairs."""
    tests = by_kind(pairs_of("evaluation"))
    if len(tests.get(lent.kind, ())) < ENOUGH_PAIRS:
        raise Unanswerable("the two languages have no traced kind of pair in common")
    pairs = {lent.kind: values_in_turn(tests[lent.kind])}
    trial = PairTrial(
        load(), pairs, settings.scoring, lent.replacement, settings.pairs, means.values, True
    )
    return transfer_heads(source, lent.named.heads, means, trial, controls=0)
