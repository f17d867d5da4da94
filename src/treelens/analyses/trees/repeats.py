"""Selecting again on halves of the selection, to learn how much of a score is that sample's luck.

The scores of random halves vary about as much as those of whole new selections would: a half is
twice as noisy, but two halves share half of their sentences. Every model gets the same halves.
"""

import random
from collections.abc import Iterator

from treelens.parsing.fitted_parser import FittedParser
from treelens.parsing.selection import select_parser
from treelens.plan.trials import Selection, method_of, usual_root
from treelens.scores.attachment import count_attachments
from treelens.scores.rows import Row, describing
from treelens.scores.tree_rows import depacc_rows
from treelens.store.corpus import Corpus
from treelens.treebank.schemes import Scheme, arc_labels

REPEATS = 5
# Trees are scored on at most so many sentences. That saves time, and can only add to the spread.
_TEST_SENTENCES = 250


def halves(count: int) -> list[list[int]]:
    generator = random.Random(0)
    return [sorted(generator.sample(range(count), (count + 1) // 2)) for _ in range(REPEATS)]


def repeat_selection(
    pool: Corpus,
    tests: dict[str, Corpus],
    selection: Selection,
    scheme: Scheme,
    headline: FittedParser,
    start: FittedParser | None,
) -> Iterator[Row]:
    """Scores on each test set, of parsers selected as `headline` was, on halves of `pool`."""
    parsers = []
    for seed, numbers in enumerate(halves(len(pool.sentences))):
        half = pool.of_sentences(numbers)
        if arc_labels(half.sentences):
            method, size = method_of(selection.method), max(selection.heads, 1)
            layer, decoder = headline.about.get("layer"), headline.decoder
            parser = select_parser(method, half, scheme, size, layer, start, decoder)
            parsers.append((Row(seed=seed, method=selection.method), parser))
    for name, test in tests.items():
        rows = _scores(parsers, pool, test, scheme, usual_root(selection.method))
        yield from (row | Row(experiment="repeats", test=name) for row in rows)


def _scores(
    parsers: list[tuple[Row, FittedParser]], pool: Corpus, test: Corpus, scheme: Scheme, root: str
) -> Iterator[Row]:
    count = len(test.sentences)
    part = test.of_sentences(range(0, count, -(-count // _TEST_SENTENCES)))
    for columns, parser in parsers:
        trees = parser.parse_corpus(part, gold_root=root == "gold")
        counts = count_attachments(part.sentences, trees, scheme)
        shared = columns | describing(part) | Row(root=root, subset="sample")
        yield from (
            shared | Row(metric=metric, value=counts[metric].percent) for metric in ("uas", "las")
        )
    if parsers and parsers[0][0]["method"] == "ensembles":
        trees_used = Row(scheme="modified" if scheme.modifiable else scheme.name)
        for row in depacc_rows(
            test, pool.sentences, parsers, scheme, trees_used, with_baseline=False
        ):
            if row["relation"] == scheme.main_group:
                yield row
