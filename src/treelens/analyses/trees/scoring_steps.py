"""The steps that score parsers, their trees and their baselines."""

from collections.abc import Iterator

from treelens.analyses.trees.rows import chain_rows, depacc_rows, tree_columns, tree_rows
from treelens.parsing.storage import load_parser
from treelens.plan.job import Job
from treelens.plan.trials import is_control
from treelens.scores.rows import Row, describing
from treelens.treebank.reader import read_treebank


def evaluate_trees(job: Job, with_chains: bool = True) -> Iterator[Row]:
    test = job.corpus("test")
    shared = tree_columns(test, job.scheme) | Row(test=job.params.test)
    if with_chains and not is_control(job.wildcards.model):
        yield from chain_rows(test.sentences, shared)
    for trial, parser, trees in zip(
        job.params.trials, job.input.parsers, job.input.trees, strict=True
    ):
        predicted = read_treebank(trees)
        yield from tree_rows(test.sentences, predicted, load_parser(parser), shared | trial)


def measure_depacc(job: Job) -> Iterator[Row]:
    test, selection = job.corpus("test"), read_treebank(job.input.selection)[: job.params.size]
    runs = list(zip(job.params.selections, map(load_parser, job.input.parsers), strict=True))
    with_baseline = not is_control(job.wildcards.model)
    for trees in sorted({columns["scheme"] for columns, _ in runs}, reverse=True):
        parsers = [(columns, parser) for columns, parser in runs if columns["scheme"] == trees]
        settings = Row(test=job.params.test, scheme=trees)
        yield from depacc_rows(test, selection, parsers, job.scheme, settings, with_baseline)


def evaluate_transfer(job: Job) -> Iterator[Row]:
    test = job.corpus("test")
    shared = Row(experiment="transfer", root="free") | describing(test)
    for source, parser in zip(job.params.sources, map(load_parser, job.input.parsers), strict=True):
        settings = shared | Row(source=source, method=parser.method)
        yield from tree_rows(test.sentences, parser.parse_corpus(test), parser, settings)
