from treelens.files import write_json
from treelens.jobs.corpus import open_corpus
from treelens.jobs.head_maps import map_heads
from treelens.jobs.runner import job
from treelens.treebank.schemes import SCHEMES

with job(snakemake):
    corpus = open_corpus(snakemake.input.treebank, snakemake.input.store)
    maps = map_heads(corpus, snakemake.params.size, SCHEMES[snakemake.params.scheme])
    write_json(snakemake.output[0], maps)
