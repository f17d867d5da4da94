"""Download a model, and write the file that stands for it in the run."""

from treelens.files import write_json
from treelens.models.pinning import pin_model
from treelens.plan.job import running

with running(snakemake) as job:  # type: ignore[name-defined]
    write_json(job.output[0], pin_model(job.params.model))
