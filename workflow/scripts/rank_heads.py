"""Rank every head on the selection, and score it on the test set."""

from treelens.head_ranking.ranking import choose_relations, rank_and_score
from treelens.plan.job import running
from treelens.scores.frame import write_frame

with running(snakemake) as job:  # type: ignore[name-defined]
    selection, test = job.corpus("selection").first(job.params.size), job.corpus("test")
    relations = choose_relations(selection.sentences, job.scheme)
    write_frame(
        job.output[0], rank_and_score(test.model, selection.stream(), test.stream(), relations)
    )
