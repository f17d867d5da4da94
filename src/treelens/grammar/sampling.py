"""Seeded samples of pairs. The same pairs are drawn for every model."""

import hashlib
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any

from treelens.grammar.minimal_pairs import MinimalPair

# A pair whose two words are further apart than this is hard.
NEAR = 3


def shuffled(pairs: Iterable[MinimalPair]) -> list[MinimalPair]:
    return sorted(
        pairs, key=lambda pair: hashlib.sha256(f"{pair.good}\t{pair.bad}".encode()).digest()
    )


def values_in_turn(pairs: Iterable[MinimalPair]) -> list[MinimalPair]:
    """In an order whose first so many have each value as often as the pairs allow."""
    by_value = defaultdict(list)
    for pair in shuffled(pairs):
        by_value[pair.values[0]].append(pair)
    return [pair for turn in zip_longest(*by_value.values()) for pair in turn if pair]


def _hardness(pair: MinimalPair) -> str:
    attractors, distance, good, bad = (
        float(pair.text(name) or 0)
        for name in ("attractors", "distance", "count_good", "count_bad")
    )
    return "attractor" if attractors else "far" if distance > NEAR else "rare" if good < bad else ""


def keeping_hard(pairs: Sequence[MinimalPair], count: int | None) -> list[MinimalPair]:
    """Of pairs that `pairs` made. A sixth of the sample is kept for each sort of hard pair.

    Each pair weighs as many as it stands for, so that a weighted mean estimates that over all.
    """
    kept, seen = max((count or 0) // 6, 1), Counter[str]()

    def is_left_to_chance(pair: MinimalPair) -> bool:
        seen[_hardness(pair)] += 1
        return seen[_hardness(pair)] > kept

    sample = sorted(shuffled(pairs), key=is_left_to_chance)[:count]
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
