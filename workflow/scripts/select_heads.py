from treelens.jobs.corpus import open_corpus
from treelens.jobs.runner import job
from treelens.jobs.selection import select_on
from treelens.parsers.storage import load_parser, save_parser
from treelens.plan.trials import Selection
from treelens.treebank.schemes import SCHEMES

with job(snakemake):
    params = snakemake.params
    corpus = open_corpus(snakemake.input.treebank, snakemake.input.store)
    selection = Selection(**params.selection)
    start = load_parser(snakemake.input.start[0]) if snakemake.input.start else None
    parser = select_on(corpus, selection, params.headline_size, SCHEMES[params.scheme], start)
    save_parser(snakemake.output[0], parser)
