"""Rebuild the catalogue of UD from a release's folder: `build_catalogue.py FOLDER OUTPUT.tsv`.

A treebank's own files do not name its language's family. That is taken from the present catalogue,
and is left empty for a new language.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from treelens.scores.frame import write_frame
from treelens.treebank.catalogue import catalogue
from treelens.treebank.download import git_blob_id
from treelens.treebank.reader import read_treebank
from treelens.treebank.sentence import FEATS, FORM, LEMMA, Sentence

_LICENCE = re.compile(r"^License:\s*(.*?)\s*$", re.MULTILINE)


def describe_treebank(folder: Path, families: dict[str, str]) -> Iterator[dict[str, object]]:
    name = folder.name.removeprefix("UD_")
    language = name.partition("-")[0].replace("_", " ")
    readme = "".join(path.read_text(encoding="utf-8") for path in sorted(folder.glob("README*")))
    for split in ("train", "dev", "test"):
        files = sorted(folder.glob(f"*-ud-{split}*.conllu"))
        sentences = [sentence for file in files for sentence in read_treebank(file, None)]
        if not sentences:
            continue
        yield {
            "treebank": name,
            "language": language,
            "code": files[0].name.partition("_")[0],
            "family": families.get(language, ""),
            "split": split,
            "sentences": len(sentences),
            "words": sum(map(len, sentences)),
            "text": _is_filled(sentences, FORM, 0.5),
            "lemmas": _is_filled(sentences, LEMMA, 0.5),
            "features": _is_filled(sentences, FEATS, 0.1),
            "licence": next(iter(_LICENCE.findall(readme)), ""),
            "files": " ".join(file.name for file in files),
            "git_blobs": " ".join(git_blob_id(file.read_bytes()) for file in files),
        }


def _is_filled(sentences: list[Sentence], column: int, least_share: float) -> str:
    cells = [cell for sentence in sentences for cell in sentence.column(column)]
    return "yes" if sum(cell != "_" for cell in cells) > least_share * len(cells) else "no"


def build(release: Path, output: Path) -> None:
    families = {treebank.language: treebank.family for treebank in catalogue().values()}
    folders = sorted(release.glob("UD_*"))
    rows = [row for folder in folders for row in describe_treebank(folder, families)]
    write_frame(output, pd.DataFrame(rows))


if __name__ == "__main__":
    build(*map(Path, sys.argv[1:]))
