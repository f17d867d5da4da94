"""Trace one kind of pair for each phenomenon that a language has."""

from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from treelens.analyses.trace.choosing import kinds_to_trace
from treelens.analyses.trace.plan import TraceSettings
from treelens.analyses.trace.result import Trace
from treelens.analyses.trace.rows import rows_of
from treelens.analyses.trace.run import HEADS, Traced, trace_kind
from treelens.errors import Unanswerable
from treelens.files import write_json
from treelens.grammar.kinds import by_kind, kind_name, phenomenon_of
from treelens.grammar.sampling import values_in_turn
from treelens.grammar.stored import stored_pairs
from treelens.head_ranking.chosen import best_for
from treelens.head_ranking.table_file import read_head_table
from treelens.plan.job import Job, running
from treelens.plan.job_model import load_job_model
from treelens.scores.frame import write_frame
from treelens.scores.rows import Row, not_asked, reading_with

# Each costs a masked model several times as much as another pair.
_ORDER_PAIRS = 12


def trace_language(job: Job, settings: TraceSettings) -> Trace:
    selection, test = (
        by_kind(stored_pairs(job.input.folder, job.input.counts, role))
        for role in ("selection", "evaluation")
    )
    kinds = kinds_to_trace(selection, test, settings.kind)
    model = load_job_model(job, with_head=True)
    if model.precision == "int8":
        raise Unanswerable("int8 has no gradients to rank the heads by")
    table = read_head_table(job.input.heads[0]) if job.input.heads else None
    traced: list[Traced] = []
    skipped = {}
    for kind in kinds:
        if traced and not settings.other_pairs:
            break
        options = replace(settings, pairs=settings.other_pairs, path=False) if traced else settings
        if phenomenon_of(kind) == "order":  # it has no values, and several words to mask
            options = replace(
                options,
                replacement="mean",
                scoring="word",
                pairs=min(options.pairs, _ORDER_PAIRS),
            )
        relation = selection[kind][0].text("relation")
        has_heads = table is not None and relation in set(table["relation"])
        tracking = best_for(table, relation, settings.top) if has_heads else None
        sides = values_in_turn(selection[kind]), values_in_turn(test[kind])
        try:
            traced.append(
                trace_kind(
                    model,
                    kind,
                    *sides,
                    options,
                    tracking,
                    in_full=False,
                    path_pairs=settings.path_pairs,
                )
            )
        except Unanswerable as cause:
            skipped[kind] = str(cause)
    if not traced:
        raise Unanswerable(
            " ".join(f"for {kind_name(kind)}, {why}" for kind, why in skipped.items())
        )
    first = traced[0]
    np.savez(job.output.means, values=first.means.values, means=first.means.by_spot[HEADS])
    return Trace(model.info, settings.scoring, traced, skipped)


with running(snakemake) as job:  # type: ignore[name-defined]
    shared = Row(experiment="trace")
    try:
        trace = trace_language(job, TraceSettings(**job.params.settings))
    except Unanswerable as cause:
        write_frame(job.output.effects, pd.DataFrame(columns=["kind", "layer", "head"]))
        np.savez(job.output.means)
        write_json(job.output.results, [])
        job.write_rows("trace", [shared | not_asked(cause)])
    else:
        trace.save(job.output.effects)
        write_json(job.output.results, list(map(asdict, trace.kinds)))
        shared |= reading_with(trace.model) | Row(scoring=trace.scoring)
        rows = [row for kind in trace.kinds for row in rows_of(kind)]
        rows += [
            Row(paradigm=kind, metric="not_asked", note=why) for kind, why in trace.skipped.items()
        ]
        job.write_rows("trace", (shared | row for row in rows))
