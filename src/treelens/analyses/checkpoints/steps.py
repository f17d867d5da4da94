"""Scoring one checkpoint. Its attention is stored only while this runs."""

from collections.abc import Iterator

from treelens.analyses.heads.run import choose_relations
from treelens.analyses.heads.run import run as run_heads
from treelens.analyses.trees.rows import chain_rows, depacc_rows, tree_columns, tree_rows
from treelens.analyses.trees.selection_steps import select_on
from treelens.plan.job import Job
from treelens.plan.job_model import load_job_model
from treelens.plan.trials import Selection, usual_root
from treelens.scores.frame import write_frame
from treelens.scores.rows import Row
from treelens.store.features import temporary_corpus
from treelens.treebank.reader import read_treebank


def score_checkpoint(job: Job) -> Iterator[Row]:
    model = load_job_model(job)
    scheme, scratch = job.scheme, job.resources.tmpdir
    size = job.params.selections[0]["size"]
    selected, tested = read_treebank(job.input.selection)[:size], read_treebank(job.input.test)
    with (
        temporary_corpus(model, "attention", selected, scratch) as selection,
        temporary_corpus(model, "attention", tested, scratch) as test,
    ):
        marks = Row(
            experiment="checkpoints", step=int(job.wildcards.step), weights=str(model.info.digest)
        )
        shared = tree_columns(test, scheme) | marks
        yield from chain_rows(tested, shared)
        for columns in job.params.selections:
            parser = select_on(selection, Selection(**columns), size, scheme)
            root = usual_root(parser.method)
            trees = parser.parse_corpus(test, gold_root=root == "gold")
            yield from tree_rows(tested, trees, parser, shared | columns | Row(root=root))
            if parser.method == "ensembles":
                settings = marks | Row(scheme="modified" if scheme.modifiable else scheme.name)
                yield from depacc_rows(test, selected, [(columns, parser)], scheme, settings)
        relations = choose_relations(selected, scheme)
        heads = run_heads(model.info, selection.stream(), test.stream(), relations)
    write_frame(job.output.heads, heads)
