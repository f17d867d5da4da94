"""Download one file of a treebank, or copy it from the local copy of UD."""

import shutil
from pathlib import Path

from treelens.plan.job import running
from treelens.treebank.download import write_checked
from treelens.treebank.named import download_ud_file

with running(snakemake) as job:  # type: ignore[name-defined]
    target, checksum = job.output[0], job.params.checksum
    if local := job.resources.local_copy:
        write_checked(Path(local).read_bytes(), target, checksum, local)
    else:
        kept = download_ud_file(job.wildcards.file, checksum, job.resources.base_url)
        shutil.copyfile(kept, target)
