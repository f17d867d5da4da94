"""Test the differences between the heads of a language's models."""

from treelens.analyses.heads.differences import compare_heads
from treelens.plan.job import running
from treelens.scores.frame import write_frame
from treelens.store.corpus import open_corpus

with running(snakemake) as job:  # type: ignore[name-defined]
    corpora = {
        name: (open_corpus(*selection).first(job.params.size), open_corpus(*test))
        for name, (selection, test) in job.params.corpora.items()
    }
    write_frame(job.output[0], compare_heads(corpora, job.scheme), decimals=6)
