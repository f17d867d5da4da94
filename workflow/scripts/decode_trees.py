"""Parse a test set from its stored features."""

from treelens.parsing.storage import load_parser
from treelens.plan.job import running
from treelens.treebank.writer import write_conllu

with running(snakemake) as job:  # type: ignore[name-defined]
    decoder = None if job.wildcards.decoder == "recorded" else job.wildcards.decoder
    parser, gold_root = load_parser(job.input.parser), job.wildcards.root == "gold"
    write_conllu(job.output[0], parser.parse_corpus(job.corpus("test"), decoder, gold_root))
