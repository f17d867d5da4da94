"""Test the candidate causes of differences from the paper's figures."""

from treelens.analyses.papers.diagnosis import as_ensembles_see_it, diagnose
from treelens.parsing.storage import load_parser
from treelens.plan.job import running

with running(snakemake) as job:  # type: ignore[name-defined]
    selection = as_ensembles_see_it(job.corpus("selection").first(job.params.size), job.scheme)
    parsers = map(load_parser, job.input.parsers)
    job.write_rows("papers", diagnose(selection, job.corpus("test"), job.params.heads, *parsers))
