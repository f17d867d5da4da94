"""Tracing in a study: within a language, and with the heads of another."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from treelens.analyses.trace.ranking import HEADS, Ranking, exact_margins
from treelens.analyses.trace.result import Trace
from treelens.analyses.trace.run import KindTrace, Measured, measure, run
from treelens.analyses.trace.sides import take
from treelens.errors import TreelensError, Unanswerable
from treelens.grammar.kinds import by_kind
from treelens.grammar.stored import stored_pairs
from treelens.head_ranking.chosen import best_for
from treelens.head_ranking.table_file import read_head_table
from treelens.interventions.edits import Means
from treelens.options.grammar import TraceOptions
from treelens.plan.job import Job
from treelens.plan.job_model import load_job_model
from treelens.scores.frame import write_frame
from treelens.scores.rows import Row, not_asked, reading_with


def trace_heads(job: Job) -> Iterator[Row]:
    given = dict(job.params.settings)
    wanted, settings = given.pop("kind"), TraceOptions(**given)
    try:
        selection, test = (
            by_kind(stored_pairs(job.input.folder, job.input.counts, role))
            for role in ("selection", "evaluation")
        )
        shared_kinds = [kind for kind in selection if kind in test]
        if not shared_kinds:
            raise Unanswerable("the two treebanks have no kind of pair in common")
        kind = wanted if wanted in shared_kinds else shared_kinds[0]
        model, tracking = load_job_model(job, with_head=True), None
        if model.precision == "int8":
            raise Unanswerable("int8 has no gradients to rank the heads by")
        with suppress(TreelensError):  # the heads' treebank may lack the relation
            tracking = best_for(
                read_head_table(job.input.heads), kind.partition("_")[0], settings.top
            )
        found = run(model, kind, selection[kind], test[kind], settings, tracking)
    except Unanswerable as cause:
        write_frame(job.output.effects, pd.DataFrame(columns=["kind", "layer", "head"]))
        np.savez(job.output.ranking)
        yield Row(experiment="trace") | not_asked(cause)
        return
    Trace(model.info, settings.scoring, [found], {}).save(job.output.effects)
    means = {"values": found.ranking.means.values, "means": found.ranking.means.by_spot[HEADS]}
    np.savez(job.output.ranking, kind=kind, estimates=found.ranking.estimates, **means)  # type: ignore[arg-type]
    shared = Row(
        experiment="trace", paradigm=kind, replacement=found.replacement, scoring=settings.scoring
    )
    shared |= Row(
        items=found.pairs, sentences=2 * found.pairs, words=found.words, left_out=found.left_out
    )
    yield from (shared | reading_with(model.info) | row for row in _rows(found))


def _rows(found: KindTrace) -> Iterator[Row]:
    yield from _measured("intact", found.intact)
    for method, points in (("best", found.curve), ("alone", found.alone)):
        yield from (row for point in points for row in _measured(method, point))
    for seed, control in enumerate(found.controls):
        yield from (row | Row(seed=seed) for row in _measured("control", control))
    verdicts: dict[str, float | None] = {
        "p": found.p,
        "traceable": found.traceable,
        "exceeds_controls": found.exceeds_controls,
        "turned_by": found.turned_by,
    }
    if tracking := found.tracking:
        yield from _measured("tracking", tracking.changed)
        verdicts |= {
            "shared": tracking.shared,
            "shared_by_chance": tracking.expected,
            "shared_p": tracking.p,
        }
    for metric, value in verdicts.items():
        if value is not None:
            yield Row(method="verdict", metric=metric, value=float(value), verdict=found.verdict)
    yield from (Row(metric="caveat", note=caveat) for caveat in found.caveats)


def _measured(method: str, point: Measured) -> Iterator[Row]:
    names = " ".join("{}-{}".format(*head) for head in point.heads)
    shared = Row(method=method, heads_used=len(point.heads), head=names)
    yield shared | Row(metric="accuracy", value=point.accuracy, low=point.low, high=point.high)
    yield shared | Row(
        metric="margin", value=point.margin, low=point.margin_low, high=point.margin_high
    )


def transfer_heads(job: Job) -> Iterator[Row]:
    """Each other language's heads and means, on this one's pairs of the same kind."""
    settings, model = job.params.settings, None
    replacement = settings["replacement"]
    for path in job.input.rankings:
        shared = Row(experiment="trace-transfer", source=Path(path).parent.name)
        try:
            with np.load(path) as file:
                stored = dict(file)
            tests = by_kind(stored_pairs(job.input.folder, job.input.counts, "evaluation"))
            if not stored or (kind := str(stored["kind"])) not in tests:
                raise Unanswerable("the two languages have no traced kind of pair in common")
            means = Means(stored["values"].tolist(), {HEADS: stored["means"]})
            ranking = Ranking(replacement, stored["estimates"], means)
            model = model or load_job_model(job, with_head=True)
            tested = take(
                model,
                tests[kind],
                settings["scoring"],
                replacement,
                settings["pairs"],
                means.values,
            )
        except Unanswerable as cause:
            yield shared | not_asked(cause)
            continue
        heads = ranking.best(model)[: settings["top"]]
        intact, changed = exact_margins(model, tested.planned, ranking, [heads])
        shared |= Row(
            paradigm=kind, items=len(intact), sentences=2 * len(intact), replacement=replacement
        )
        shared |= Row(words=tested.intake.counts["words"], left_out=tested.intake.left_out.total())
        for method, margins, used in (("intact", intact, []), ("best", changed, heads)):
            point = measure(tested, intact, margins, used)
            yield from (shared | reading_with(model.info) | row for row in _measured(method, point))
