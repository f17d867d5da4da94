"""Score one checkpoint. Its attention is stored only while this runs."""

from treelens.analyses.checkpoints.scoring import checkpoint_rows
from treelens.head_ranking.ranking import choose_relations, rank_and_score
from treelens.plan.job import running
from treelens.plan.job_model import load_job_model
from treelens.plan.trials import Selection
from treelens.scores.frame import write_frame
from treelens.store.features import temporary_corpus
from treelens.treebank.reader import read_treebank

with running(snakemake) as job:  # type: ignore[name-defined]
    model, scratch = load_job_model(job), job.resources.tmpdir
    selections = [Selection(**columns) for columns in job.params.selections]
    selected = read_treebank(job.input.selection)[: selections[0].size]
    with (
        temporary_corpus(model, "attention", selected, scratch) as selection,
        temporary_corpus(model, "attention", read_treebank(job.input.test), scratch) as test,
    ):
        step = int(job.wildcards.step)
        job.write_rows(
            "checkpoints", checkpoint_rows(selection, test, selections, job.scheme, step)
        )
        relations = choose_relations(selected, job.scheme)
        heads = rank_and_score(model.info, selection.stream(), test.stream(), relations)
    write_frame(job.output.heads, heads)
