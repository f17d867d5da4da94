"""Copy a full run's tables and figures into the docs: `refresh_docs.py RESULTS`.

A block between `<!-- table NAME -->` and `<!-- end -->` becomes that table. Text after the name is
a pattern that picks rows, and then perhaps `without:` and a pattern of columns to leave out. A name
such as `atlas/judge_agreement` is a table of the study in that folder of RESULTS.
"""

import re
import shutil
import sys
from pathlib import Path

import treelens

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"(<!-- table ([\w/]+) ([^\n]*?) ?-->\n).*?(<!-- end -->)", re.DOTALL)
# The docs have prose of their own.
CAPTION = re.compile(r"(?<=\|\n)\n.*\n")
# None of these shows a treebank's text.
FIGURES = (
    "comparison_draws",
    "beyond_learning_curve",
    "beyond_transfer",
    "models_by_layer",
    "atlas/judge_matrix",
    "atlas/judge_attraction",
    "atlas/trace_shared",
)


def without_columns(lines: list[str], pattern: str) -> list[str]:
    rows = [line.strip()[2:-2].split(" | ") if line.startswith("|") else None for line in lines]
    kept = [n for n, name in enumerate(rows[0]) if not (pattern and re.search(pattern, name))]
    return [
        line if cells is None else f"| {' | '.join(cells[n] for n in kept)} |\n"
        for line, cells in zip(lines, rows, strict=True)
    ]


def fill_tables(text: str, results: Path) -> str:
    def table(block: re.Match[str]) -> str:
        study, _, name = block[2].rpartition("/")
        rows, _, columns = (part.strip() for part in block[3].partition("without:"))
        text = (results / study / f"tables/{name}.md").read_text(encoding="utf-8")
        lines = CAPTION.sub("", text, count=1).splitlines(True)
        picked = [line for line in lines[2:] if re.search(rows, line)]
        return "".join([block[1], *without_columns([*lines[:2], *picked], columns), block[4]])

    return BLOCK.sub(table, text)


def refresh(results: Path) -> None:
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        page.write_text(fill_tables(page.read_text(encoding="utf-8"), results), encoding="utf-8")
    for figure in map(Path, FIGURES):
        shutil.copy(results / figure.parent / f"figures/{figure.name}.png", ROOT / "docs/figures")
    sentence = treelens.read(ROOT / "resources/sample/en-evaluation.conllu")[1]
    tree = treelens.load(results / "presets/en.json").parse(sentence)
    (ROOT / "docs/figures/tree.svg").write_text(tree.to_svg() + "\n", encoding="utf-8")


if __name__ == "__main__":
    refresh(Path(sys.argv[1]))
