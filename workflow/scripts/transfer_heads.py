"""Change each other language's best heads, with its means, on this one's pairs of the same kind."""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np

from treelens.analyses.trace.rows import measured_rows
from treelens.analyses.trace.run import HEADS, margins_without
from treelens.errors import Unanswerable
from treelens.files import read_json
from treelens.grammar.intake import ENOUGH_PAIRS
from treelens.grammar.kinds import by_kind
from treelens.grammar.sampling import values_in_turn
from treelens.grammar.stored import stored_pairs
from treelens.interventions.edits import Means
from treelens.interventions.trial import PairTrial
from treelens.plan.job import Job, running
from treelens.plan.job_model import load_job_model
from treelens.scores.rows import Row, not_asked, reading_with


def transfer_rows(job: Job, results: str, means_file: str) -> Iterator[Row]:
    tests = by_kind(stored_pairs(job.input.folder, job.input.counts, "evaluation"))
    lent = next(iter(read_json(results)), None)
    if not lent or not lent["traceable"] or len(tests.get(lent["kind"], ())) < ENOUGH_PAIRS:
        raise Unanswerable("the two languages have no traced kind of pair in common")
    with np.load(means_file) as stored:
        means = Means(stored["values"].tolist(), {HEADS: stored["means"]})
    kind, replacement, heads = lent["kind"], lent["replacement"], list(map(tuple, lent["heads"]))
    pairs, settings = {kind: values_in_turn(tests[kind])}, job.params.settings
    trial = PairTrial(
        model_of(job),
        pairs,
        settings["scoring"],
        replacement,
        settings["pairs"],
        means.values,
        True,
    )
    intact, changed = margins_without(trial, [heads], means)
    shared = Row(
        paradigm=kind, items=len(intact), sentences=2 * len(intact), replacement=replacement
    )
    shared |= Row(words=trial.intake.counts["words"], left_out=trial.intake.left_out.total())
    for method, margins, used in (("intact", intact, []), ("best", changed, heads)):
        point = trial.measure(intact, margins, used)
        yield from (
            shared | reading_with(trial.model.info) | row for row in measured_rows(method, point)
        )


model_of = cache(partial(load_job_model, with_head=True))

with running(snakemake) as job:  # type: ignore[name-defined]
    rows = []
    for results, means_file in zip(job.input.results, job.input.means, strict=True):
        shared = Row(experiment="trace-transfer", source=Path(results).parent.name)
        try:
            rows += [shared | row for row in transfer_rows(job, results, means_file)]
        except Unanswerable as cause:
            rows.append(shared | not_asked(cause))
    job.write_rows("trace", rows)
