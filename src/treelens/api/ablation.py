"""Does the model need those heads?"""

import logging
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from treelens.analyses.ablation.chosen_heads import top_heads
from treelens.analyses.ablation.paradigms import fetch_paradigm, known_paradigms
from treelens.analyses.ablation.run import SCORINGS, Ablation, PairTest
from treelens.analyses.heads.result import Heads
from treelens.analyses.heads.table_file import read_head_table, tidy_head_table
from treelens.api.arguments import checked, each_of
from treelens.defaults import ABLATED_HEADS, ABLATION_CONTROLS, DEVICE, PRECISION, START
from treelens.errors import TreelensError
from treelens.files import PathLike
from treelens.machine import cache_folder
from treelens.models.source import ModelArgument, ModelSource
from treelens.treebank.minimal_pairs import MinimalPair, pair_from, read_pairs

log = logging.getLogger(__name__)

Pairs: TypeAlias = (
    PathLike | Iterable[PathLike | tuple[str, str] | Mapping[str, str]] | pd.DataFrame
)


@checked
def ablate(
    files: Pairs,
    /,
    model: ModelArgument,
    *,
    heads: PathLike | Heads | pd.DataFrame,
    relation: str,
    top: int = ABLATED_HEADS,
    controls: int = ABLATION_CONTROLS,
    scoring: str = "sentence",
    pairs: int | None = None,
    revision: str | None = None,
    trust_remote_code: bool = False,
    precision: str = PRECISION,
    device: str = DEVICE,
    start: str = START,
    cache: bool | None = None,
) -> Ablation:
    """Score minimal pairs intact, without a relation's `top` heads, and without random others.

    `files` are paths, names of BLiMP's paradigms, or (good, bad) sentences. `pairs` takes the first
    so many eligible ones of each file. `heads` is what `treelens.heads` gave, or its file.
    """
    if scoring not in SCORINGS:
        raise TreelensError(f"unknown scoring {scoring!r}: use {' or '.join(SCORINGS)}")
    if controls < 0 or (pairs is not None and pairs < 1):
        raise TreelensError("`controls` cannot be negative, and `pairs` must be at least 1")
    source = ModelSource(model, revision, trust_remote_code, precision, device, cache, start)
    table = heads.frame if isinstance(heads, Heads) else heads
    table = tidy_head_table(table) if isinstance(table, pd.DataFrame) else read_head_table(table)
    removed = top_heads(table, relation.lower(), top)
    by_file = _read(files)
    with source.open(with_head=True) as loaded:
        if "model" in table and (ranked_on := table["model"].iloc[0]) != loaded.info.name:
            log.warning("the heads were ranked on %s, not on %s", ranked_on, loaded.info.name)
        return PairTest(loaded, by_file, scoring, pairs).run(relation, removed, controls)


def _read(files: Pairs) -> dict[str, list[MinimalPair]]:
    found: dict[str, list[MinimalPair]] = {}
    if isinstance(files, pd.DataFrame):
        files = files.to_dict("records")
    for given in (
        [files] if isinstance(files, str | os.PathLike | Mapping) else each_of(files, "pairs")
    ):
        if isinstance(given, str | os.PathLike):
            found[str(given)] = read_pairs(_locate(given))
        else:
            found.setdefault("given", []).append(pair_from(given))
    return found


def _locate(source: PathLike) -> PathLike:
    name = str(source).removesuffix(".jsonl")
    if Path(source).exists() or name not in known_paradigms():
        return source
    path = cache_folder() / "blimp" / f"{name}.jsonl"
    if not path.is_file():
        log.info("fetching BLiMP's %s", name)
        fetch_paradigm(name, path)
    return path
