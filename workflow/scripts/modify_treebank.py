"""Apply the three UD modifications."""

from treelens.plan.job import running
from treelens.treebank.modify import modify_sentence
from treelens.treebank.reader import read_treebank
from treelens.treebank.writer import write_conllu

with running(snakemake) as job:  # type: ignore[name-defined]
    write_conllu(job.output[0], map(modify_sentence, read_treebank(job.input[0])))
