from treelens.files import write_json
from treelens.jobs.corpus import open_corpus
from treelens.jobs.layers import layer_rows
from treelens.jobs.runner import job
from treelens.treebank.schemes import SCHEMES

with job(snakemake):
    files, params = snakemake.input, snakemake.params
    selection = open_corpus(files.selection, files.selection_store)
    test = open_corpus(files.treebank, files.store)
    pair = dict(snakemake.wildcards.items())
    rows = layer_rows(selection, test, params.size, params.probes, SCHEMES[params.scheme], pair)
    write_json(snakemake.output[0], list(rows))
