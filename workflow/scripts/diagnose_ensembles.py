from treelens.jobs.corpus import open_corpus
from treelens.jobs.diagnosis import diagnose
from treelens.jobs.runner import job

with job(snakemake):
    files = snakemake.input
    selection = open_corpus(files.selection, files.selection_store)
    evaluation = open_corpus(files.treebank, files.store)
    parser, one_head = [*files.parsers, None][:2]
    diagnose(
        selection,
        evaluation,
        parser,
        one_head,
        snakemake.params.heads,
        dict(snakemake.wildcards.items()),
        snakemake.output[0],
    )
