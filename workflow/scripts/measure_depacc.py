from treelens.jobs.depacc import measure_depacc
from treelens.jobs.runner import job

with job(snakemake):
    files, schemes = snakemake.input, ("original", "modified")
    evaluation = dict(zip(schemes, files.evaluation, strict=True))
    selection = dict(zip(schemes, files.selection, strict=True))
    measure_depacc(
        evaluation,
        selection,
        files.store,
        snakemake.params.runs,
        files.parsers,
        snakemake.output[0],
    )
