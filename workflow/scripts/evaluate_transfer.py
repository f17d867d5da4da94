"""Score the parsers of other languages on this one."""

from treelens.parsing.storage import load_parser
from treelens.plan.job import running
from treelens.scores.tree_rows import transfer_rows

with running(snakemake) as job:  # type: ignore[name-defined]
    parsers = dict(zip(job.params.sources, map(load_parser, job.input.parsers), strict=True))
    job.write_rows("trees", transfer_rows(job.corpus("test"), parsers))
