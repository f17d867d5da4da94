"""Select again on random halves, to learn how much of a score is the selection's luck."""

from treelens.analyses.trees.repeats import repeat_selection
from treelens.parsing.storage import load_parser
from treelens.plan.job import running
from treelens.plan.trials import Selection
from treelens.store.corpus import open_corpus

with running(snakemake) as job:  # type: ignore[name-defined]
    selection, headline = Selection(**job.params.selection), load_parser(job.input.parser)
    start = load_parser(job.input.start[0]) if job.input.start else None
    tests = {name: open_corpus(*files) for name, files in job.params.corpora.items()}
    pool = tests.pop("").first(selection.size)
    job.write_rows("trees", repeat_selection(pool, tests, selection, job.scheme, headline, start))
