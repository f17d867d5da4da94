from treelens.jobs.corpus import open_corpus
from treelens.jobs.runner import job
from treelens.parsers.storage import load_parser
from treelens.treebank.writer import write_conllu

with job(snakemake):
    files, wildcards = snakemake.input, snakemake.wildcards
    corpus = open_corpus(files.treebank, files.store)
    trees = corpus.parse(load_parser(files.parser), wildcards.decoder, wildcards.root)
    write_conllu(snakemake.output[0], trees)
