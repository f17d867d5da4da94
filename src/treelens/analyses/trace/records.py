"""What tracing one kind of pair gives. These are plain data, which a study stores as JSON."""

from dataclasses import dataclass, field

from treelens.interventions.trial import Measured, Part
from treelens.models.identity import Head


@dataclass(frozen=True)
class Tracking:
    """The heads with the highest DepAcc. `p` is the chance of sharing as many with the best."""

    name: str
    changed: Measured
    shared: int
    expected: float
    p: float
    shared_heads: list[Head]


@dataclass(frozen=True)
class Source:
    """The part of a head's estimated effect that it takes from the pieces of one role."""

    head: Head
    role: str
    effect: float


@dataclass(frozen=True)
class PathCell:
    """The test pairs, each counted alike, with one block's `state` or `mlp` changed at one role.

    exact: measured, and not estimated from the gradient
    significant: measured, and surely more than a shift as long in a random direction does
    """

    site: str
    layer: int
    role: str
    accuracy: float
    margin: float
    effect: float
    exact: bool
    significant: bool
    random_effect: float | None


@dataclass(frozen=True)
class Route:
    """Where the feature arrives. `example` has a test sentence's words under their roles."""

    blocks: list[int]
    heads: list[Head]
    source: str | None
    sentence: str
    accuracy: float
    margin: float
    pairs: int
    example: dict[str, str]


@dataclass(frozen=True)
class KindTrace:
    """
    alone, curve: each of the best `heads` alone; and the best 1, 2, 4, ... together
    named: the point of the curve that the verdict names, and at which the `controls` are run
    turned_by: the fewest heads on the curve that take each value surely below chance, if any do
    values, groups: the pairs of each value, and of each group that was asked for, at `named`
    estimates: (blocks, heads), every head's effect on the pairs that rank them
    reasons, selection_reasons: why test pairs, and pairs for ranking, were left out
    """

    kind: str
    replacement: str
    heads: list[Head]
    intact: Measured
    changed: Measured
    named: Measured
    alone: list[Measured]
    curve: list[Measured]
    controls: list[Measured]
    p: float | None
    exceeds_controls: bool
    traceable: bool
    turned_by: int | None
    finding: str
    verdict: str
    values: list[Part]
    groups: list[Part]
    tracking: Tracking | None
    sources: list[Source]
    path: list[PathCell]
    route: Route | None
    pairs: int
    words: int
    selection_pairs: int
    left_out: int
    reasons: dict[str, int]
    selection_reasons: dict[str, int]
    caveats: list[str]
    estimates: list[list[float]] = field(repr=False)
    depacc: list[tuple[Head, float]] = field(repr=False)
