"""Where BLiMP's paradigms (Warstadt et al. 2020; CC BY 4.0) come from."""

import csv
import os
from functools import cache
from pathlib import Path

from treelens.plan.home import HOME

_URL = "https://raw.githubusercontent.com/alexwarstadt/blimp/3e56b06fcabca9b30822fc66435fca6b1aa40bb1/data"
REMEDY = (
    "Connect this machine to the network, or point TREELENS_BLIMP_DIR at a copy of BLiMP's files."
)


@cache
def known_paradigms() -> dict[str, str]:
    """Each one's checksum."""
    with open(HOME / "resources/blimp.tsv", encoding="utf-8") as file:
        return {row["paradigm"]: row["sha256"] for row in csv.DictReader(file, delimiter="\t")}


def fetch_paradigm(name: str, target: str | Path) -> None:
    from treelens.treebank.download import download, write_checked

    folder, checksum = os.environ.get("TREELENS_BLIMP_DIR"), known_paradigms()[name]
    if folder and (local := Path(folder, f"{name}.jsonl").expanduser()).is_file():
        write_checked(local.read_bytes(), target, checksum, local)
    else:
        download(f"{_URL}/{name}.jsonl", target, checksum, remedy=REMEDY)
