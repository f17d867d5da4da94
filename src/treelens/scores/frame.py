"""Scores as one pandas frame, and frames as files that a spreadsheet can open."""

import io
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from treelens.errors import TreelensError
from treelens.files import PathLike, open_output
from treelens.scores.rows import Row
from treelens.treebank.encoding import read_text
from treelens.treebank.spreadsheet import spreadsheet_safe, without_protection

_TYPES = {str: "string", int: "Int64", float: "float64", bool: "boolean"}
_FIELDS = {name: _TYPES[kind] for name, kind in Row.__annotations__.items()}
_INTERNAL = ("replicates", "text", "weights")
COLUMNS = {name: kind for name, kind in _FIELDS.items() if name not in _INTERNAL}


def to_frame(rows: Iterable[Row]) -> pd.DataFrame:
    """A row with a key that is no column is an error, so that no misspelt setting is lost."""
    rows = list(rows)
    if unknown := {key for row in rows for key in row} - set(_FIELDS):
        raise KeyError(f"scores have no column {min(unknown)!r}")
    return pd.DataFrame(rows, columns=list(_FIELDS)).astype(_FIELDS)


def write_scores(path: PathLike, frame: pd.DataFrame) -> None:
    write_frame(path, frame[list(COLUMNS)])


def _safe(cell: object) -> object:
    return spreadsheet_safe(cell) if isinstance(cell, str) else cell


def write_frame(path: PathLike, frame: pd.DataFrame, decimals: int = 3) -> None:
    """In the format that the name promises: CSV, JSON or JSON lines, and otherwise TSV."""
    suffixes = Path(str(path).lower()).suffixes
    if {".json", ".jsonl"} & set(suffixes):
        with open_output(path) as file:
            frame.round(decimals).to_json(
                file, orient="records", lines=".jsonl" in suffixes, force_ascii=False
            )
        return
    frame = frame.rename(columns=_safe)
    text = frame.select_dtypes(include=["object", "string"]).columns
    safe = {name: frame[name].map(_safe, na_action="ignore") for name in text}
    if "exponent" in frame and "metric" in frame:  # a setting, so it is written as it was given
        safe["exponent"] = frame["exponent"].map("{:g}".format, na_action="ignore")
    separator = "," if ".csv" in suffixes else "\t"
    with open_output(path) as file:
        frame = frame.round(decimals)
        for name, cells in safe.items():
            frame[name] = cells
        frame.to_csv(file, sep=separator, index=False, lineterminator="\n")


def read_frame(path: PathLike) -> pd.DataFrame:
    """scores.tsv, of any release. Only an empty cell is missing: `NA` is text."""
    try:
        frame = pd.read_csv(
            io.StringIO(read_text(path)),
            sep="\t",
            dtype=COLUMNS,
            keep_default_na=False,
            na_values="",
        )
    except ValueError as error:
        raise TreelensError(f"{path} is damaged: {error}") from None
    if not {"metric", "value"} <= set(frame.columns):
        raise TreelensError(f"{path} is no table of treelens's scores")
    frame = frame.reindex(columns=list(COLUMNS)).astype(COLUMNS)
    for name in frame.select_dtypes(include="string").columns:
        frame[name] = frame[name].map(without_protection, na_action="ignore").astype("string")
    return frame.fillna({"test": "evaluation"})
