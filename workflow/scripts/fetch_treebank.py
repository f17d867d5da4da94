"""Download one file of a treebank, or copy it from the local copy of UD."""

from pathlib import Path

from treelens.plan.job import running
from treelens.treebank.download import download, write_checked

with running(snakemake) as job:  # type: ignore[name-defined]
    target, checksum = job.output[0], job.params.checksum
    if local := job.resources.local_copy:
        write_checked(Path(local).read_bytes(), target, checksum, local)
    else:
        tag, folder, file = job.wildcards.file.split("/")
        download(f"{job.resources.base_url.rstrip('/')}/{folder}/{tag}/{file}", target, checksum)
