"""Judging one model, or one checkpoint, on a language's agreement pairs or on a suite."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from treelens.analyses.judge.plan import AGREEMENT, ALL
from treelens.analyses.judge.run import COLUMNS, Answers, run
from treelens.analyses.judge.summary import clusters_of, group_score, groups_of, paradigm_weights
from treelens.errors import Unanswerable
from treelens.grammar.intake import describe_left_out
from treelens.grammar.sources import by_paradigm, read_sources
from treelens.grammar.stored import stored_pairs
from treelens.options.grammar import PairFormat
from treelens.plan.checkpoints import split_key
from treelens.plan.job import Job
from treelens.plan.job_model import load_job_model
from treelens.scores.frame import write_frame
from treelens.scores.rows import Row, not_asked, reading_with
from treelens.stats.accuracy import accuracy_interval
from treelens.stats.gaps import mean_gap

_BINS = {
    "attractors": ([-1, 0, 1, np.inf], ["0", "1", "2 or more"]),
    "distance": ([0, 1, 3, 7, np.inf], ["1", "2 to 3", "4 to 7", "8 or more"]),
}


def judge_pairs(job: Job) -> Iterator[Row]:
    suite, settings = job.wildcards.suite, job.params.settings
    key, step = split_key(job.wildcards.model)
    shared = Row(experiment="judge", model=key, subset=suite)
    shared |= Row() if step is None else Row(experiment="judge-checkpoints", step=step)
    try:
        if suite == AGREEMENT:
            paradigms = by_paradigm(stored_pairs(job.input.folder, job.input.counts, "evaluation"))
        else:
            paradigms = by_paradigm(read_sources(list(job.input.files), PairFormat()))
        model = load_job_model(job, with_head=True)
        usual = "word" if suite == AGREEMENT and not model.info.causal else "sentence"
        scoring = usual if settings["scoring"] == "auto" else settings["scoring"]
        answers = run(model, key, paradigms, scoring, settings["pll"], settings["pairs"])
        if answers.frame["left_out"].ne("").all():
            reasons = answers.frame["left_out"].value_counts().to_dict()
            raise Unanswerable(f"no pair can be scored. {describe_left_out(reasons)}")
    except Unanswerable as cause:
        write_frame(job.output.answers, pd.DataFrame(columns=list(COLUMNS)))
        yield shared | not_asked(cause)
        return
    write_frame(job.output.answers, answers.frame, decimals=6)
    shared |= reading_with(model.info) | Row(
        scoring=scoring, unknown_percent=answers.unknown_percent
    )
    shared |= Row(pll=answers.pll) if answers.pll else Row()
    yield from (shared | row for row in _rows(answers, suite == AGREEMENT))
    yield from (shared | Row(metric="caveat", note=caveat) for caveat in answers.caveats)


def _rows(answers: Answers, is_agreement: bool) -> Iterator[Row]:
    frame = answers.frame
    for name, rows in [(ALL, frame), *groups_of(frame, "phenomenon")]:
        yield _accuracy(rows) | Row(paradigm=name)
        if is_agreement and rows["left_out"].eq("").any():
            yield from (row | Row(paradigm=name) for row in _against_commoner_form(rows))
    subjects = frame[frame["relation"] == "nsubj"] if is_agreement else frame[:0]
    for column, (edges, names) in _BINS.items() if len(subjects) else ():
        for name, rows in subjects.groupby(
            pd.cut(subjects[column], edges, labels=names), observed=True
        ):
            yield _accuracy(rows, False) | Row(method=column, label=str(name), relation="nsubj")


def _accuracy(rows: pd.DataFrame, by_paradigm: bool = True) -> Row:
    score = group_score("", rows, by_paradigm)
    scored = rows[rows["left_out"] == ""].dropna(subset="sentence_good")
    words = sum(
        len(text.split()) for side in ("good", "bad") for text in scored[f"sentence_{side}"]
    )
    found = Row(
        method="model", metric="accuracy", value=score.accuracy, low=score.low, high=score.high
    )
    covered = Row(sentences=2 * len(scored), words=words) if len(scored) else Row()
    return found | covered | Row(items=score.pairs, left_out=score.left_out)


def _against_commoner_form(rows: pd.DataFrame) -> Iterator[Row]:
    """Two forms that are as common count as half right."""
    scored = rows[rows["left_out"] == ""]
    commoner = (np.sign(scored["count_good"] - scored["count_bad"]).to_numpy(float) + 1) / 2
    weights, clusters = paradigm_weights(scored), clusters_of(scored)
    value, low, high = accuracy_interval(commoner, weights, clusters)
    shared = Row(metric="accuracy", items=len(scored))
    yield shared | Row(method="commoner-form", value=value, low=low, high=high)
    gap = mean_gap(100 * (scored["correct"].to_numpy(float) - commoner), 100, weights, clusters)
    low, high = gap.percent_bounds
    yield shared | Row(method="over-commoner-form", value=gap.value, low=low, high=high)
