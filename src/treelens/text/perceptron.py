"""A yes-or-no classifier over named features, whose weights are plain data."""

import random
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

Weights = Mapping[str, int]
_EPOCHS = 8
# An example is learnt from until it is right by this much.
_MARGIN = 12
_SCALE = 4


def decide(weights: Weights, features: Iterable[str]) -> bool:
    return sum(weights.get(feature, 0) for feature in features) > 0


def train(examples: Iterable[tuple[Sequence[str], bool]]) -> dict[str, int]:
    """An averaged perceptron with a margin. Features that it never needs are left out."""
    numbers: dict[str, int] = {}
    coded = [
        (
            np.array([numbers.setdefault(name, len(numbers)) for name in features]),
            1 if answer else -1,
        )
        for features, answer in examples
    ]
    weights, lag = np.zeros((2, len(numbers)))
    generator, step = random.Random(0), 0
    for _ in range(_EPOCHS):
        generator.shuffle(coded)
        for step, (features, sign) in enumerate(coded, step + 1):  # noqa: B020
            if sign * weights[features].sum() < _MARGIN:
                weights[features] += sign
                lag[features] += sign * step
    averaged = np.rint(_SCALE * (weights - lag / max(step, 1))).astype(int).tolist()
    return {name: weight for name, weight in zip(numbers, averaged, strict=True) if abs(weight) > 1}
