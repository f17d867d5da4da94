"""Seeded samples of pairs. The same pairs are drawn for every model."""

import hashlib
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from typing import Any

from treelens.grammar.minimal_pairs import MinimalPair

# A pair whose two words are further apart than this is hard.
NEAR = 3


def shuffled(pairs: Iterable[MinimalPair]) -> list[MinimalPair]:
    return sorted(
        pairs, key=lambda pair: hashlib.sha256(f"{pair.good}\t{pair.bad}".encode()).digest()
    )


def _in_turns(
    pairs: Iterable[MinimalPair], stratum: Callable[[MinimalPair], Any]
) -> list[MinimalPair]:
    strata = defaultdict(list)
    for pair in shuffled(pairs):
        strata[stratum(pair)].append(pair)
    return [pair for turn in zip_longest(*strata.values()) for pair in turn if pair]


def values_in_turn(pairs: Iterable[MinimalPair]) -> list[MinimalPair]:
    """In an order whose first so many have each value as often as the pairs allow."""
    return _in_turns(pairs, lambda pair: pair.values[0])


def _hardness(pair: MinimalPair) -> str:
    attractors, distance, good, bad = (
        float(pair.text(name) or 0)
        for name in ("attractors", "distance", "count_good", "count_bad")
    )
    return "attractor" if attractors else "far" if distance > NEAR else "rare" if good < bad else ""


def keeping_hard(pairs: Sequence[MinimalPair], count: int | None) -> list[MinimalPair]:
    """Of pairs that `pairs` made. Each sort of hard pair is drawn as often as the easy ones, and
    weighs as many as it stands for, so that a weighted mean estimates that over all pairs.
    """
    sample = _in_turns(pairs, _hardness)[:count]
    every, drawn = Counter(map(_hardness, pairs)), Counter(map(_hardness, sample))
    return [
        pair._replace(weight=every[_hardness(pair)] / drawn[_hardness(pair)]) for pair in sample
    ]


def sample_of(items: Sequence[Any], count: int | None) -> list[Any]:
    """Of one paradigm's pairs, or of a SyntaxGym suite's items."""
    places = sorted(
        random.Random(0).sample(range(len(items)), min(count or len(items), len(items)))
    )
    if isinstance(items[0], MinimalPair):
        return [items[place]._replace(weight=len(items) / len(places)) for place in places]
    return [items[place] for place in places]
