from treelens.files import write_json
from treelens.jobs.corpus import open_corpus
from treelens.jobs.few_sentences import few_sentence_rows
from treelens.jobs.runner import job
from treelens.parsers.storage import load_parser

with job(snakemake):
    files, pair = snakemake.input, dict(snakemake.wildcards.items())
    selection = open_corpus(files.selection, files.selection_store)
    test = open_corpus(files.treebank, files.store)
    rows = few_sentence_rows(
        selection, test, load_parser(files.start), snakemake.params.settings, pair
    )
    write_json(snakemake.output[0], list(rows))
