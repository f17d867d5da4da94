from treelens.files import write_json
from treelens.jobs.corpus import open_corpus
from treelens.jobs.depacc import depacc_rows
from treelens.jobs.runner import job
from treelens.parsers.storage import load_parser
from treelens.treebank.reader import read_treebank
from treelens.treebank.schemes import SCHEMES

with job(snakemake):
    files, params = snakemake.input, snakemake.params
    runs = list(zip(params.runs, map(load_parser, files.parsers), strict=True))
    rows = []
    for trees, test, selection in zip(params.trees, files.tests, files.selections, strict=True):
        rows += depacc_rows(
            open_corpus(test, files.store),
            read_treebank(selection)[: params.size],
            [(run, parser) for run, parser in runs if run["scheme"] == trees],
            SCHEMES[params.scheme],
            params.columns | {"scheme": trees},
            params.with_baseline,
        )
    write_json(snakemake.output[0], rows)
