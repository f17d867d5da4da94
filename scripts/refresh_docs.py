"""Copy a full run's tables and figures into the docs: `refresh_docs.py RESULTS`.

A block between `<!-- table NAME -->` and `<!-- end -->` becomes that table. Text after the name is
a pattern that picks rows.
"""

import re
import shutil
import sys
from pathlib import Path

import treelens

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"(<!-- table (\w+) ([^\n]*?) ?-->\n).*?(<!-- end -->)", re.DOTALL)
# The docs have prose of their own.
CAPTION = re.compile(r"(?<=\|\n)\n.*\n")
# None of these shows a treebank's text.
FIGURES = (
    "beyond_learning_curve",
    "beyond_transfer",
    "models_by_layer",
    "probes_by_layer",
    "ablation_matrix",
    "few_sentences_curves",
)


def fill_tables(text: str, results: Path) -> str:
    def table(block: re.Match[str]) -> str:
        text = (results / f"tables/{block[2]}.md").read_text(encoding="utf-8")
        lines = CAPTION.sub("", text, count=1).splitlines(True)
        picked = [line for line in lines[2:] if re.search(block[3], line)]
        return "".join([block[1], *lines[:2], *picked, block[4]])

    return BLOCK.sub(table, text)


def refresh(results: Path) -> None:
    for page in (ROOT / "README.md", ROOT / "docs/results.md"):
        page.write_text(fill_tables(page.read_text(encoding="utf-8"), results), encoding="utf-8")
    for name in FIGURES:
        shutil.copy(results / f"figures/{name}.png", ROOT / "docs/figures")
    sentence = treelens.read(ROOT / "resources/sample/en-evaluation.conllu")[1]
    tree = treelens.load(results / "presets/en.json").parse(sentence)
    (ROOT / "docs/figures/tree.svg").write_text(tree.to_svg() + "\n", encoding="utf-8")


if __name__ == "__main__":
    refresh(Path(sys.argv[1]))
