"""The pairs that the workflow made for a language."""

from pathlib import Path

from treelens.errors import Unanswerable
from treelens.files import read_json
from treelens.grammar.minimal_pairs import MinimalPair
from treelens.grammar.pair_files import read_pairs


def stored_pairs(folder: str, rows: str, role: str) -> dict[str, list[MinimalPair]]:
    """By file, as `read_sources` gives them. `rows` has the reason, if the treebank gave none."""
    path = Path(folder, f"{role}.jsonl")
    if not path.is_file():
        raise Unanswerable(next(row["note"] for row in read_json(rows) if row["subset"] == role))
    return {str(path): read_pairs(path)}
