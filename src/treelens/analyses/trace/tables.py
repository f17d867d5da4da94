"""A study's tables of the heads behind the grammar."""

from treelens.analyses.trace.findings import TraceFindings
from treelens.grammar.kinds import kind_name
from treelens.models.identity import head_name
from treelens.report.answers import unanswered
from treelens.report.table import Cell, Table, estimate_of
from treelens.stats.gaps import p_text
from treelens.views.changed_heads import median_control

_NAMED_HEADS = 4


def trace_heads(run: TraceFindings) -> Table:
    rows: list[list[Cell]] = []
    for setup in run.grid.setups:
        for kind in (kind for kind in run.kinds(setup) if kind.traceable):
            control, tracking = median_control(kind.controls), kind.tracking
            rows.append(
                [
                    *(
                        *setup,
                        kind_name(kind.kind),
                        ", ".join(map(head_name, kind.heads[:_NAMED_HEADS])),
                    ),
                    *(kind.intact.estimate, len(kind.named.heads), kind.named.estimate),
                    *(control.accuracy if control else None, p_text(kind.p) if kind.p else None),
                    f"{tracking.shared} (p = {p_text(tracking.p)})" if tracking else None,
                    *(kind.pairs, kind.left_out),
                ]
            )
    columns = [
        "Language",
        "Model",
        "Kind of pair",
        "First heads",
        "Intact",
        "Heads changed",
        "Changed",
    ]
    columns += ["Random", "p", "Shared", "Test pairs", "Left out"]
    note = (
        "Heads are written layer-head, from 0. Each row is tested alone."
        if rows
        else "Nothing could be traced: the next table says why."
    )
    return Table(columns, rows, note)


def trace_findings(run: TraceFindings) -> Table:
    rows: list[list[Cell]] = []
    for setup in run.grid.setups:
        for kind in run.kinds(setup):
            route = kind.route.sentence if kind.route else ""
            rows.append([*setup, kind_name(kind.kind), f"{kind.verdict} {route}".strip()])
        for refusal in run.refusals(setup):
            rows.append(
                [
                    *setup,
                    kind_name(refusal["paradigm"] or "any"),
                    unanswered(setup, refusal["note"]).sentence,
                ]
            )
    return Table(["Language", "Model", "Kind of pair", "Finding"], rows)


def trace_transfer(run: TraceFindings) -> Table:
    rows: list[list[Cell]] = []
    for setup in run.grid.setups:
        moved = {"experiment": "trace-transfer", "metric": "accuracy"}
        intact, changed = (run.find(setup, method=method, **moved) for method in ("intact", "best"))
        for before, after in zip(intact, changed, strict=True):
            named = (run.language_name(after["source"]), kind_name(after["paradigm"]))
            rows.append([*setup, *named, estimate_of(before), estimate_of(after), after["items"]])
    note = "" if rows else "No two languages have a traced kind of pair in common."
    return Table(
        ["Language", "Model", "Heads of", "Kind of pair", "Intact", "Changed", "Pairs"], rows, note
    )
