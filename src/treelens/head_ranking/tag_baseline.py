"""The tag baseline: always guess the k-th word of one class to the left, or to the right."""

from collections import Counter
from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from treelens.conventions import Bools, Ints
from treelens.parsing.arcs.depacc import Arcs
from treelens.treebank.labels import DIRECTIONS
from treelens.treebank.sentence import Sentence

_CLASS_OF = dict.fromkeys(("NOUN", "PROPN", "PRON"), "nominal")


class TagRule(NamedTuple):
    """`nth` is 1 for the next word of the class, and -2 for the second one before.

    In the direction `d2p` it finds the parent from the dependent, and in `p2d` the reverse.
    """

    word_class: str
    nth: int
    direction: str

    def __str__(self) -> str:
        place = {1: "", 2: "2nd ", 3: "3rd "}.get(abs(self.nth), f"{abs(self.nth)}th ")
        return (
            f"{place}{'next' if self.nth > 0 else 'previous'} {self.word_class} ({self.direction})"
        )


def has_tags(sentences: Sequence[Sentence]) -> bool:
    """Whether nine words in ten have one."""
    return sum(s.upos.count("_") for s in sentences) <= 0.1 * sum(map(len, sentences))


class Tagged:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        tags = [_CLASS_OF.get(tag, tag.lower()) for sentence in sentences for tag in sentence.upos]
        self._names, self._classes = np.unique(tags, return_inverse=True)
        self._starts = np.cumsum([0, *map(len, sentences)])
        # Sorted by class and then by place, so that a class's words in a stretch can be counted.
        self._keys = np.sort(self._classes * len(tags) + np.arange(len(tags)))

    def _rules(self, arcs: Arcs, direction: str) -> tuple[np.ndarray, Ints]:
        """For each arc, the one rule that finds its other end."""
        reader, other = (self._starts[arcs.sentence] + ends for ends in arcs.cells(direction))
        classes = self._classes[other]
        base = classes * len(self._classes)
        place = np.searchsorted(self._keys, base + other)
        before, after = (np.searchsorted(self._keys, base + reader + n) for n in (0, 1))
        return self._names[classes], np.where(other > reader, place - after + 1, place - before)

    def commonest_rule(self, arcs: Arcs) -> TagRule:
        """The rule that finds most of these arcs, from either end."""
        rules: Counter[TagRule] = Counter()
        for direction in DIRECTIONS:
            names, counts = self._rules(arcs, direction)
            rules.update(map(TagRule, names.tolist(), counts.tolist(), repeat(direction)))
        return rules.most_common(1)[0][0]

    def hits(self, rule: TagRule, arcs: Arcs) -> Bools:
        names, counts = self._rules(arcs, rule.direction)
        return (names == rule.word_class) & (counts == rule.nth)
