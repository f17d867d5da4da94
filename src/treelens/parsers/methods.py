"""The methods' names, apart from their code, which is slow to import."""

METHODS = ("ensembles", "rooted", "tree", "weighted")
# These select on modified UD, as the paper does; the others learn the treebank's own trees.
MODIFIED_METHODS = ("ensembles", "rooted")
