"""A study's tables of the heads behind the grammar."""

from treelens.analyses.trace.findings import TraceFindings
from treelens.analyses.trace.plan import lenders, transfer_file
from treelens.analyses.trace.records import Transfer
from treelens.grammar.kinds import kind_name
from treelens.models.identity import head_name
from treelens.report.table import Cell, Table
from treelens.scores.stored_results import read_result
from treelens.stats.controls import ENOUGH_CONTROLS
from treelens.stats.estimate import Estimate
from treelens.stats.gaps import LEVEL, p_text
from treelens.views.changed_heads import median_control


def trace_heads(run: TraceFindings) -> Table:
    rows: list[list[Cell]] = []
    for setup in run.grid.setups:
        for kind in (kind for kind in run.kinds(setup) if kind.traceable):
            control, tracking = median_control(kind.controls), kind.tracking
            rows.append(
                [
                    *setup,
                    kind_name(kind.kind),
                    ", ".join(map(head_name, kind.named.heads)),
                    kind.named.removed,
                    control.share if control else None,
                    p_text(kind.p) if kind.p else None,
                    kind.intact.right,
                    kind.named.right,
                    f"{tracking.shared} of {len(kind.heads)} (p = {p_text(tracking.p)})"
                    if tracking
                    else None,
                    kind.pairs,
                    kind.left_out,
                ]
            )
    columns = ["Language", "Model", "Kind of pair", "Heads changed", "Removed (%)", "Random (%)"]
    columns += ["p", "Accuracy intact", "Accuracy changed", "Attend along it"]
    note = "Heads are written layer-head, from 0. Each row is tested alone."
    kinds = [kind for setup in run.grid.setups for kind in run.kinds(setup)]
    if any(kind.tracking for kind in kinds):
        note += (
            " “Attend along it” counts the best heads that are also among those that most often "
            "attend along the relation."
        )
    if any(len(kind.controls) < ENOUGH_CONTROLS for kind in kinds):
        note += f" With fewer than {ENOUGH_CONTROLS} random sets, p cannot reach {LEVEL}."
    return Table(
        [*columns, "Test pairs", "Left out"],
        rows,
        note if rows else "Nothing could be traced: the next table says why.",
    )


def trace_findings(run: TraceFindings) -> Table:
    rows: list[list[Cell]] = []
    for setup, stored in run.stored.items():
        for kind in run.kinds(setup):
            route = kind.route.sentence if kind.route else kind.no_path
            rows.append([*setup, kind_name(kind.kind), f"{kind.verdict} {route}".strip()])
        for name, why in stored.record.skipped.items() if stored.record else ():
            rows.append([*setup, kind_name(name), f"Not asked: {why}"])
        if stored.refusal:
            rows.append([*setup, "any", f"Not asked: {stored.refusal.cause.rstrip('.')}."])
    return Table(["Language", "Model", "Kind of pair", "Finding"], rows)


def trace_models(run: TraceFindings) -> Table:
    rows: list[list[Cell]] = []
    for language, each in run.model_comparisons():
        shared, removed = each.shared, each.removed
        row: list[Cell] = [language, *each.names, kind_name(each.kinds[0].kind)]
        row += [len(shared.heads), shared.expected, p_text(shared.p)] if shared else [None] * 3
        if removed:
            difference = Estimate(removed.gap.value, *removed.gap.bounds)
            row += [*removed.shares, difference, p_text(removed.gap.p), removed.pairs]
        else:
            row += [None] * 5
        rows.append(row)
    columns = ["Language", "Model A", "Model B", "Kind of pair", "Heads in both", "By chance"]
    columns += ["p of overlap", "Removed in A (%)", "Removed in B (%)", "Difference"]
    note = "" if rows else "No two models have something to trace in the same kind of pair."
    return Table([*columns, "p of difference", "Pairs"], rows, note)


def trace_transfer(run: TraceFindings) -> Table:
    rows: list[list[Cell]] = [
        [
            *setup,
            run.language_name(each.source),
            kind_name(each.kind),
            each.changed.removed,
            each.intact.right,
            each.changed.right,
            each.pairs,
        ]
        for setup in run.grid.setups
        if lenders(run.layout, setup)
        for each in read_result(transfer_file(run.layout, setup), list[Transfer])
    ]
    columns = ["Language", "Model", "Heads of", "Kind of pair", "Removed (%)", "Accuracy intact"]
    note = "" if rows else "No two languages have a traced kind of pair in common."
    return Table([*columns, "Accuracy changed", "Pairs"], rows, note)
