"""The tables and sentences of one traced kind, for the terminal, a notebook and the report."""

from collections.abc import Sequence

import pandas as pd

from treelens.analyses.trace.records import KindTrace, Route
from treelens.grammar.intake import describe_left_out
from treelens.grammar.kinds import value_name
from treelens.interventions.trial import CHANGES
from treelens.models.identity import head_name
from treelens.report.shown import Block
from treelens.report.table import Cell, Table
from treelens.stats.estimate import Nats
from treelens.stats.gaps import LEVEL, p_text
from treelens.views.changed_heads import outcomes_table, parts_table


def blocks_of(kind: KindTrace, by: Sequence[str] = ()) -> list[Block]:
    blocks: list[Block] = [_introduction(kind), kind.verdict]
    if not kind.traceable:
        return blocks
    changed = f"{len(kind.named.heads)} changed"
    return [
        *blocks,
        on_tracking(kind),
        _together(kind),
        parts_table("Value", kind.values, changed, value_name),
        parts_table(" × ".join(by), kind.groups, changed),
        _alone(kind),
        *((kind.route.sentence, _path(kind, kind.route)) if kind.route else ()),
    ]


def _introduction(kind: KindTrace) -> str:
    lines = [
        f"{kind.kind}: ranked on {kind.selection_pairs:,} pairs. "
        f"{describe_left_out(kind.selection_reasons)}",
        f"Measured on {kind.pairs:,} other pairs ({kind.words:,} words). "
        f"{describe_left_out(kind.reasons)}",
        CHANGES[kind.replacement],
    ]
    return "\n".join([*lines, *(f"Warning: {caveat}" for caveat in kind.caveats)])


def _together(kind: KindTrace) -> Table:
    named = [("None changed", kind.intact), *((f"The best {len(p.heads)}", p) for p in kind.curve)]
    if kind.tracking:
        named.append(
            (
                f"The {len(kind.tracking.changed.heads)} with the highest DepAcc",
                kind.tracking.changed,
            )
        )
    return outcomes_table(
        named, kind.controls, "The values weigh equally." * (len(kind.values) > 1)
    )


def sources_by_role(kind: KindTrace) -> pd.DataFrame:
    """A row for each of the best heads, and a column for each role."""
    rows = pd.DataFrame((head_name(each.head), each.role, each.effect) for each in kind.sources)
    return rows.pivot_table(2, 0, 1, sort=False)


def _alone(kind: KindTrace) -> Table:
    sources, depacc = sources_by_role(kind), dict(kind.depacc)
    rows: list[list[Cell]] = [
        [
            *(head_name(head), point.lost, point.accuracy),
            *map(Nats, sources.loc[head_name(head)]),
            *([depacc.get(head)] if depacc else []),
        ]
        for head, point in zip(kind.heads, kind.alone, strict=True)
    ]
    note = (
        "The columns of roles split a head's effect by the pieces that it takes it from. They are "
        "estimates on the pairs that rank the heads, and sum to the head's estimate there."
    )
    return Table(
        ["Head", "Margin lost", "Accuracy", *sources.columns, *["DepAcc"] * bool(depacc)],
        rows,
        note,
    )


def _path(kind: KindTrace, route: Route) -> Block:
    cells = {
        (
            cell.layer,
            "MLP" if cell.site == "mlp" else cell.role,
        ): f"{cell.accuracy:.0f} / {cell.margin:.2f}"
        for cell in kind.path
        if cell.significant
    }
    columns = list(dict.fromkeys(column for _, column in cells))
    rows: list[list[Cell]] = [
        [block, *(cells.get((block, column)) for column in columns)]
        for block in sorted({b for b, _ in cells})
    ]
    note = (
        "Accuracy / margin when a role's state is changed as it enters the block, or the block's "
        f"MLP at the target; intact, {route.accuracy:.0f} / {route.margin:.2f}. Here all "
        f"{route.pairs} pairs count alike. A cell that does not surely beat a random shift is "
        "empty."
    )
    return Table(["Block", *columns], rows, note) if rows else ""


def on_tracking(kind: KindTrace) -> str:
    if not (tracking := kind.tracking):
        return ""
    named = f" ({', '.join(map(head_name, tracking.shared_heads))})" if tracking.shared else ""
    verdict = "more than" if tracking.p < LEVEL else "not surely more than"
    return (
        f"Of the best {len(kind.heads)}, {tracking.shared}{named} are also among the heads that "
        f"most often attend along this relation, {verdict} the {tracking.expected:.1f} that "
        f"chance would give (p = {p_text(tracking.p)})."
    )
