"""Trace one kind of pair for each phenomenon that a language has."""

from functools import partial

from treelens.analyses.trace.plan import TraceSettings
from treelens.analyses.trace.records import NotTraced
from treelens.analyses.trace.result import Trace
from treelens.analyses.trace.storing import store_trace
from treelens.analyses.trace.study import SKIPPED, trace_language
from treelens.grammar.stored import stored_pairs
from treelens.head_ranking.table_file import read_head_table
from treelens.plan.job import running
from treelens.plan.job_model import load_job_model

with running(snakemake) as job:  # type: ignore[name-defined]
    trace: Trace | NotTraced = SKIPPED
    if not job.params.is_skipped:
        trace = trace_language(
            partial(stored_pairs, job.input.folder, job.input.counts),
            partial(load_job_model, job, with_head=True),
            TraceSettings(**job.params.settings),
            read_head_table(job.input.heads[0]) if job.input.heads else None,
        )
    rows = store_trace(trace, job.output.results, job.output.effects, job.output.means)
    job.write_rows("trace", rows)
