"""Rows of scores for one paradigm, without each relation's heads in turn."""

import logging
from collections.abc import Iterator

from treelens.analyses.ablation.chosen_heads import top_heads
from treelens.analyses.ablation.paradigms import fetch_paradigm
from treelens.analyses.ablation.run import Ablation, PairTest
from treelens.analyses.heads.table_file import read_head_table
from treelens.plan.job import Job
from treelens.plan.job_model import load_job_model
from treelens.scores.rows import Row
from treelens.treebank.minimal_pairs import read_pairs

log = logging.getLogger(__name__)


def fetch(job: Job) -> None:
    fetch_paradigm(job.wildcards.paradigm, job.output[0])


def ablate_heads(job: Job) -> Iterator[Row]:
    settings, table, file = job.params.settings, read_head_table(job.input.heads), job.input.pairs
    removed = {name: top_heads(table, name, settings["top"]) for name in settings["relations"]}
    pairs = {file: read_pairs(file)}
    model = load_job_model(job, with_head=True)
    test = PairTest(model, pairs, settings["scoring"], settings["pairs"])
    if not test.pairs:
        log.warning("no pair of %s can be scored under %s scoring", file, settings["scoring"])
        return
    for relation, heads in removed.items():
        found = test.run(relation, heads, settings["controls"])
        shared = Row(experiment="ablation", paradigm=job.wildcards.paradigm, relation=relation)
        shared |= Row(items=found.pairs, sentences=2 * found.pairs, words=found.words)
        shared |= Row(left_out=found.left_out, scoring=found.scoring, causal=found.causal)
        yield from (shared | Row(heads_used=len(heads)) | row for row in _rows(found))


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
