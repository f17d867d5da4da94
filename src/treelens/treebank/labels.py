"""The relation labels of the head-ensembles paper."""

NON_CLAUSAL = (
    *("amod", "advmod", "aux", "case", "compound", "conj"),
    *("det", "nmod", "nummod", "mark", "obj", "nsubj"),
)
CLAUSAL = ("acl", "advcl", "csubj", "x/ccomp", "parataxis")
# The paper's tables leave out cc and appos, but its `dep` does not include them.
RELATIONS = (*NON_CLAUSAL, *CLAUSAL, "punct", "dep", "cc", "appos")
ANY_RELATION = "all"
# d2p reads the dependent's row, which must peak at the parent; p2d is the reverse.
DIRECTIONS = ("d2p", "p2d")

_MERGED = {"iobj": "obj", "ccomp": "x/ccomp", "xcomp": "x/ccomp"}


def universal(label: str) -> str:
    return label.partition(":")[0]


def arc_label(label: str) -> str:
    """The label that a parser may learn for an arc between two words."""
    return "dep" if universal(label) in ("root", "_", "") else universal(label)


def relation_of(label: str) -> str:
    """The paper's relation for a UD label."""
    label = _MERGED.get(universal(label), universal(label))
    return label if label in RELATIONS else "dep"
