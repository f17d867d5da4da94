from treelens.jobs.corpus import open_corpus
from treelens.jobs.runner import job
from treelens.jobs.selection import select_heads

with job(snakemake):
    corpus = open_corpus(snakemake.input.treebank, snakemake.input.store)
    size, heads, seed = (int(snakemake.wildcards[key]) for key in ("size", "heads", "seed"))
    select_heads(
        corpus,
        snakemake.wildcards.method,
        size,
        heads,
        seed,
        snakemake.params.headline_size,
        snakemake.output[0],
    )
