"""Count the pieces of a test set."""

from treelens.plan.job import running
from treelens.scores.rows import Row, describing

with running(snakemake) as job:
    test = job.corpus("test")
    pieces = sum(covered.pieces for covered in test.coverage)
    row = describing(test) | Row(experiment="fertility", metric="pieces", value=pieces)
    job.write_rows("fertility", [row])
