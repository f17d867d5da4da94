"""Checking a treebank's files and joining them."""

import logging
from collections.abc import Sequence
from typing import Any

from treelens.errors import TreelensError
from treelens.files import sha256, write_json
from treelens.treebank.reader import read_treebank
from treelens.treebank.schemes import choose_scheme, detect_scheme
from treelens.treebank.withheld import require_words
from treelens.treebank.writer import write_conllu

log = logging.getLogger(__name__)


def prepare_treebank(
    paths: Sequence[str],
    sources: Sequence[dict[str, Any]],
    limit: int | None,
    scheme: str | None,
    target: str,
    provenance: str,
) -> None:
    sentences = [sentence for path in paths for sentence in read_treebank(path)]
    if limit and len(sentences) < limit:
        names = ", ".join(paths)
        log.warning("%s holds %d sentences, not %d: using them all", names, len(sentences), limit)
    used = sentences[:limit]
    if all(label == "_" for sentence in used for label in sentence.labels):
        raise TreelensError(f"{', '.join(paths)} has heads but no labels (DEPREL is _)")
    require_words(used, ", ".join(paths))
    if scheme is None and not detect_scheme(used).modifiable:
        raise TreelensError(
            f"the labels of {', '.join(paths)} are not UD's. To keep them whole, as SUD's are, "
            "set `scheme: sud` for this language."
        )
    if scheme == "ud":
        choose_scheme(scheme, used)
    write_conllu(target, used)
    files = [
        {"file": source["name"], "licence": source["licence"], "sha256": sha256(path)}
        for path, source in zip(paths, sources, strict=True)
    ]
    counts = {"available": len(sentences), "sentences": len(used), "words": sum(map(len, used))}
    write_json(provenance, {"files": files, **counts})
