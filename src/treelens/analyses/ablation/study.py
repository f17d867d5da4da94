"""Rows of scores for one paradigm, without each relation's heads in turn."""

import logging
from collections.abc import Iterator

from treelens.analyses.ablation.run import Ablation, PairTest
from treelens.errors import Unanswerable
from treelens.grammar.sources import only_pairs, read_sources
from treelens.head_ranking.chosen import best_for
from treelens.head_ranking.table_file import read_head_table
from treelens.options.grammar import PairFormat
from treelens.plan.job import Job
from treelens.plan.job_model import load_job_model
from treelens.scores.rows import Row, not_asked, reading_with

log = logging.getLogger(__name__)


def ablate_heads(job: Job) -> Iterator[Row]:
    settings, table = job.params.settings, read_head_table(job.input.heads)
    choices = [best_for(table, relation, settings["top"]) for relation in settings["relations"]]
    pairs = only_pairs(read_sources(job.input.pairs, PairFormat()))
    model = load_job_model(job, with_head=True)
    named = Row(experiment="ablation", paradigm=job.wildcards.paradigm) | reading_with(model.info)
    try:
        test = PairTest(model, pairs, settings["scoring"], settings["pairs"])
    except Unanswerable as cause:
        log.warning("%s: %s", job.wildcards.paradigm, cause)
        yield named | not_asked(cause)
        return
    for removed in choices:
        found = test.run(removed, settings["controls"], job.params.replacement)
        shared = named | Row(relation=str(found.relation), heads_used=len(found.heads))
        shared |= Row(items=found.pairs, sentences=2 * found.pairs, words=found.words)
        shared |= Row(left_out=found.left_out, scoring=found.scoring)
        shared |= Row(unknown_percent=found.unknown_percent, replacement=found.replacement)
        yield from (shared | row for row in _rows(found))


def _rows(found: Ablation) -> Iterator[Row]:
    for metric in ("accuracy", "margin"):
        yield Row(metric=metric, method="intact", value=getattr(found.intact, metric))
        value = getattr(found.ablated, metric)
        yield Row(metric=metric, method="ablated", value=value, verdict=found.verdict)
        for seed, control in enumerate(found.controls):
            yield Row(metric=metric, method="control", seed=seed, value=getattr(control, metric))
        changes = {"difference": found.difference, "over-controls": found.over_controls}
        for method, by_metric in changes.items():
            if change := by_metric.get(metric):
                bounds = Row(low=change.low, high=change.high)
                yield Row(metric=metric, method=method, value=change.difference) | bounds
    yield Row(metric="exceeds_controls", method="ablated", value=float(found.exceeds_controls))
    if found.p is not None:
        yield Row(metric="p", method="ablated", value=found.p)
