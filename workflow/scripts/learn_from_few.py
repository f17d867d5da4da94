"""Treat a language as new, and learn it from samples of a few sentences."""

from treelens.analyses.few_sentences.learning import learn_from_few
from treelens.parsing.storage import load_parser
from treelens.plan.job import running

with running(snakemake) as job:  # type: ignore[name-defined]
    start = load_parser(job.input.start)
    rows = learn_from_few(job.corpus("selection"), job.corpus("test"), start, job.params.settings)
    job.write_rows("few_sentences", rows)
