"""What every method gives a decoder."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from treelens.conventions import Floats, Ints
from treelens.signals.identity import ModelInfo
from treelens.signals.word_attention import WordAttention


class ArcScores(NamedTuple):
    """A score matrix, and each arc's label as a position in `names`.

    `root`, if set, is a root that the method chose before decoding. With `normalised`, each row
    holds log-probabilities.
    """

    scores: Floats
    labels: Ints
    names: Sequence[str]
    root: int | None = None
    normalised: bool = False


class Reading(NamedTuple):
    """One head, read in one direction."""

    head: int
    direction: str


class ArcScorer(Protocol):
    def score(self, attention: WordAttention) -> ArcScores: ...

    def heads(self) -> set[int]:
        """The heads that it reads."""

    def parameters(self) -> int:
        """How many head indices or weights were fitted."""

    def behind(
        self, attention: WordAttention, dependent: int, parent: int, label: str
    ) -> list[Reading]:
        """The heads that speak for an arc, the strongest first."""

    def to_json(self, model: ModelInfo) -> dict[str, Any]: ...
