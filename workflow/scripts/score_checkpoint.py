from treelens.files import write_json
from treelens.jobs.checkpoint import score_checkpoint
from treelens.jobs.runner import job
from treelens.plan.trials import Selection
from treelens.scores.frame import write_frame
from treelens.signals.identity import ModelSpec
from treelens.treebank.reader import read_treebank
from treelens.treebank.schemes import SCHEMES

with job(snakemake):
    files, params, resources = snakemake.input, snakemake.params, snakemake.resources
    rows, heads = score_checkpoint(
        ModelSpec.from_file(files.model, resources.device),
        int(snakemake.wildcards.step),
        (read_treebank(files.selection), read_treebank(files.treebank)),
        [Selection(**own) for own in params.selections],
        SCHEMES[params.scheme],
        resources.tmpdir,
    )
    write_json(snakemake.output.scores, rows)
    write_frame(snakemake.output.heads, heads)
