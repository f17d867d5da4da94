"""Which kinds of a language's pairs a study traces."""

from collections.abc import Mapping, Sequence

from treelens.errors import Unanswerable
from treelens.grammar.intake import ENOUGH_PAIRS
from treelens.grammar.kinds import PHENOMENA, kind_name, phenomenon_of
from treelens.grammar.minimal_pairs import MinimalPair

Kinds = Mapping[str, Sequence[MinimalPair]]


def kinds_to_trace(selection: Kinds, test: Kinds, wanted: str) -> list[str]:
    """One kind of each phenomenon, by its pairs on the side with fewer.

    `wanted` leads if it can.
    """
    sizes = {kind: min(len(pairs), len(test.get(kind, ()))) for kind, pairs in selection.items()}
    enough = [kind for kind, size in sizes.items() if size >= ENOUGH_PAIRS]
    if not enough:
        largest = max(test, key=lambda kind: sizes.get(kind, 0))
        raise Unanswerable(
            "the treebanks give too few pairs of any one kind. The largest, "
            f"{kind_name(largest)}, has {len(selection.get(largest, ()))} to rank the heads and "
            f"{len(test[largest])} to test them, and each side needs {ENOUGH_PAIRS}. A larger "
            "treebank or a `lexicon` would give more"
        )
    enough.sort(
        key=lambda kind: (kind != wanted, PHENOMENA.index(phenomenon_of(kind)), -sizes[kind])
    )
    firsts: dict[str, str] = {}
    for kind in enough:
        firsts.setdefault(phenomenon_of(kind), kind)
    return list(firsts.values())
