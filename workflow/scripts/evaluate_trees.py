from treelens.files import write_json
from treelens.jobs.corpus import open_corpus
from treelens.jobs.evaluation import chain_rows, tree_columns, tree_rows
from treelens.jobs.runner import job
from treelens.parsers.storage import load_parser
from treelens.treebank.reader import read_treebank
from treelens.treebank.schemes import SCHEMES

with job(snakemake):
    files, params = snakemake.input, snakemake.params
    corpus = open_corpus(files.treebank, files.store)
    gold = corpus.sentences
    shared = tree_columns(corpus, SCHEMES[params.scheme]) | params.columns
    rows = list(chain_rows(gold, shared)) if params.with_chains else []
    for trial, parser, trees in zip(params.trials, files.parsers, files.trees, strict=True):
        rows += tree_rows(gold, read_treebank(trees), load_parser(parser), shared | trial)
    write_json(snakemake.output[0], rows)
