"""Measure the DepAcc of a model's ensembles, and of the positional baseline."""

from treelens.parsing.storage import load_parser
from treelens.plan.job import running
from treelens.plan.trials import is_control
from treelens.scores.rows import Row
from treelens.scores.tree_rows import depacc_rows
from treelens.treebank.reader import read_treebank

with running(snakemake) as job:  # type: ignore[name-defined]
    test, selection = job.corpus("test"), read_treebank(job.input.selection)[: job.params.size]
    runs = list(zip(job.params.selections, map(load_parser, job.input.parsers), strict=True))
    with_baseline = not is_control(job.wildcards.model)
    rows: list[Row] = []
    for trees in sorted({columns["scheme"] for columns, _ in runs}, reverse=True):
        parsers = [(columns, parser) for columns, parser in runs if columns["scheme"] == trees]
        settings = Row(test=job.params.test, scheme=trees)
        rows += depacc_rows(test, selection, parsers, job.scheme, settings, with_baseline)
    job.write_rows("trees", rows)
