"""Select one parser on stored features."""

from treelens.parsing.storage import load_parser, save_parser
from treelens.plan.job import running
from treelens.plan.selecting import select_on
from treelens.plan.trials import Selection

with running(snakemake) as job:  # type: ignore[name-defined]
    start = load_parser(job.input.start[0]) if job.input.start else None
    corpus, selection = job.corpus("selection"), Selection(**job.params.selection)
    parser = select_on(corpus, selection, job.params.headline_size, job.scheme, start)
    save_parser(job.output[0], parser)
