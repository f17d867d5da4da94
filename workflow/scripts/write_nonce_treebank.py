"""Keep a treebank's trees, and make its content words senseless."""

from treelens.plan.job import running
from treelens.treebank.nonce import nonce_treebank
from treelens.treebank.reader import read_treebank
from treelens.treebank.writer import write_conllu

with running(snakemake) as job:  # type: ignore[name-defined]
    write_conllu(job.output[0], nonce_treebank(read_treebank(job.input[0]), seed=0))
