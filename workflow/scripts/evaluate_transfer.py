from treelens.files import write_json
from treelens.jobs.corpus import open_corpus
from treelens.jobs.evaluation import transfer_rows
from treelens.jobs.runner import job

with job(snakemake):
    corpus = open_corpus(snakemake.input.treebank, snakemake.input.store)
    parsers = dict(zip(snakemake.params.sources, snakemake.input.parsers, strict=True))
    rows = transfer_rows(corpus, parsers, dict(snakemake.wildcards.items()))
    write_json(snakemake.output[0], list(rows))
