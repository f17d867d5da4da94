"""A trace as rows of scores."""

from collections.abc import Iterator

from treelens.analyses.trace.records import KindTrace
from treelens.interventions.trial import Measured
from treelens.models.identity import head_name
from treelens.scores.rows import Row


def rows_of(kind: KindTrace) -> Iterator[Row]:
    shared = Row(paradigm=kind.kind, replacement=kind.replacement, left_out=kind.left_out)
    shared |= Row(items=kind.pairs, sentences=2 * kind.pairs, words=kind.words)
    yield from (shared | row for row in _rows(kind))


def _rows(kind: KindTrace) -> Iterator[Row]:
    yield from measured_rows("intact", kind.intact)
    yield from (row for point in kind.curve for row in measured_rows("best", point))
    for seed, control in enumerate(kind.controls):
        yield from (row | Row(seed=seed) for row in measured_rows("control", control))
    for part in kind.values:
        for method, point in (("intact-value", part.intact), ("named-value", part.changed)):
            yield from (
                row | Row(label=part.name, items=part.pairs) for row in measured_rows(method, point)
            )
    for cell in (cell for cell in kind.path if cell.significant and kind.route):
        place = Row(method=f"path-{cell.site}", label=cell.role, layer=str(cell.layer))
        place |= Row(items=kind.route.pairs) if kind.route else Row()
        yield place | Row(metric="accuracy", value=cell.accuracy)
        yield place | Row(metric="margin", value=cell.margin)
    verdicts: dict[str, float | None] = {
        "p": kind.p,
        "traceable": kind.traceable,
        "exceeds_controls": kind.exceeds_controls,
        "turned_by": kind.turned_by,
    }
    if tracking := kind.tracking:
        yield from measured_rows("tracking", tracking.changed)
        verdicts |= {
            "shared": tracking.shared,
            "shared_by_chance": tracking.expected,
            "shared_p": tracking.p,
        }
    for metric, value in verdicts.items():
        if value is not None:
            yield Row(method="verdict", metric=metric, value=float(value), verdict=kind.verdict)
    yield from (Row(metric="caveat", note=caveat) for caveat in kind.caveats)


def measured_rows(method: str, point: Measured) -> Iterator[Row]:
    shared = Row(
        method=method, heads_used=len(point.heads), head=" ".join(map(head_name, point.heads))
    )
    for metric, (value, low, high) in (("accuracy", point.estimate), ("margin", point.nats)):
        yield shared | Row(metric=metric, value=value, low=low, high=high)
