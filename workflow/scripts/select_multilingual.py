from treelens.jobs.corpus import open_corpus
from treelens.jobs.runner import job
from treelens.jobs.selection import select_multilingual
from treelens.parsers.storage import save_parser

with job(snakemake):
    corpora = list(map(open_corpus, snakemake.input.treebanks, snakemake.params.stores))
    save_parser(snakemake.output[0], select_multilingual(corpora, snakemake.params.size))
