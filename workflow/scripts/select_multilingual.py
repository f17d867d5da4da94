from treelens.jobs.corpus import open_corpus
from treelens.jobs.runner import job
from treelens.jobs.selection import select_multilingual

with job(snakemake):
    corpora = list(map(open_corpus, snakemake.input.treebanks, snakemake.params.stores))
    select_multilingual(corpora, snakemake.params.size, snakemake.output[0])
