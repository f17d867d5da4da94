from treelens.files import write_json
from treelens.jobs.ablation import ablation_rows
from treelens.jobs.runner import job
from treelens.signals.identity import ModelSpec

with job(snakemake):
    files, wildcards = snakemake.input, snakemake.wildcards
    spec = ModelSpec.from_file(files.model, snakemake.resources.device)
    columns = {
        "language": wildcards.language,
        "model": wildcards.model,
        "subset": wildcards.paradigm,
    }
    rows = ablation_rows(spec, files.heads, files.pairs, snakemake.params.settings, columns)
    write_json(snakemake.output[0], list(rows))
