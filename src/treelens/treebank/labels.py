"""UD's labels, and the relations of the head-ensembles paper."""

# Those of UD 2, then those that only UD 1 had.
UNIVERSAL = frozenset(
    """acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse
    dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis
    punct reparandum root vocative xcomp
    auxpass csubjpass dobj foreign mwe name neg nsubjpass remnant""".split()  # noqa: SIM905
)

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


def relation_of(label: str) -> str:
    """The paper's relation for a UD label."""
    label = _MERGED.get(universal(label), universal(label))
    return label if label in RELATIONS else "dep"
