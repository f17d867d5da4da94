"""The workflow's table of heads."""

from treelens.analyses.heads.run import choose_relations, run
from treelens.plan.job import Job
from treelens.scores.frame import write_frame


def rank_heads(job: Job) -> None:
    selection, test = job.corpus("selection").first(job.params.size), job.corpus("test")
    relations = choose_relations(selection.sentences, job.scheme)
    write_frame(job.output[0], run(test.model, selection.stream(), test.stream(), relations))
