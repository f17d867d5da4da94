from treelens.jobs.runner import job
from treelens.treebank.modify import modify_sentence
from treelens.treebank.reader import read_treebank
from treelens.treebank.writer import write_conllu

with job(snakemake):
    write_conllu(snakemake.output[0], map(modify_sentence, read_treebank(snakemake.input[0])))
