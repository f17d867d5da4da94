"""Divide what two treebanks share in the same way: `split_shared.py UD_FILE SUD_FILE FOLDER`.

A sentence is shared if both have its ID with the same words. The first 1,000 go to
`ud-selection.conllu` and `sud-selection.conllu`, and the rest to the two `-test.conllu` files.
"""

import sys
from pathlib import Path

import treelens

SELECTION = 1000


def split(ud_file: Path, sud_file: Path, folder: Path) -> None:
    ud, sud = (
        {(tree.comment("sent_id"), *tree.words): tree for tree in treelens.read(path)}
        for path in (ud_file, sud_file)
    )
    shared = [key for key in ud if key in sud]
    print(f"{len(shared)} sentences are shared, of {len(ud)} and {len(sud)}")
    for scheme, trees in (("ud", ud), ("sud", sud)):
        for role, keys in (("selection", shared[:SELECTION]), ("test", shared[SELECTION:])):
            treelens.write(folder / f"{scheme}-{role}.conllu", [trees[key] for key in keys])


if __name__ == "__main__":
    split(*map(Path, sys.argv[1:]))
