"""The scores of one checkpoint."""

from collections.abc import Iterator, Sequence
from typing import cast

from treelens.plan.selecting import select_on
from treelens.plan.trials import Selection, usual_root
from treelens.scores.rows import Row
from treelens.scores.tree_rows import chain_rows, depacc_rows, tree_columns, tree_rows
from treelens.store.corpus import Corpus
from treelens.treebank.schemes import Scheme


def checkpoint_rows(
    selection: Corpus, test: Corpus, selections: Sequence[Selection], scheme: Scheme, step: int
) -> Iterator[Row]:
    marks = Row(experiment="checkpoints", step=step, weights=str(test.model.digest))
    shared = tree_columns(test, scheme) | marks
    yield from chain_rows(test.sentences, shared)
    for wanted in selections:
        parser = select_on(selection, wanted, wanted.size, scheme)
        columns, root = cast(Row, wanted._asdict()), usual_root(parser.method)
        trees = parser.parse_corpus(test, gold_root=root == "gold")
        yield from tree_rows(test.sentences, trees, parser, shared | columns | Row(root=root))
        if parser.method == "ensembles":
            settings = marks | Row(scheme="modified" if scheme.modifiable else scheme.name)
            yield from depacc_rows(test, selection.sentences, [(columns, parser)], scheme, settings)
