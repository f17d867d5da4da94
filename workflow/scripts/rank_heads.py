from treelens.jobs.corpus import open_corpus
from treelens.jobs.head_maps import rank_heads
from treelens.jobs.runner import job
from treelens.scores.frame import write_frame
from treelens.treebank.schemes import SCHEMES

with job(snakemake):
    files, params = snakemake.input, snakemake.params
    selection = open_corpus(files.selection, files.selection_store)
    test = open_corpus(files.treebank, files.store)
    write_frame(
        snakemake.output[0], rank_heads(selection, test, params.size, SCHEMES[params.scheme])
    )
