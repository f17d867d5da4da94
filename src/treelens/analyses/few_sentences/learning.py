"""A new language from a few sentences: unseen, from those alone, and from another parser."""

from collections.abc import Iterator, Mapping
from typing import Any

from treelens.analyses.few_sentences.calibration import calibration_error
from treelens.parsing.fitted_parser import FittedParser
from treelens.parsing.selection import select_parser
from treelens.registry import find_method
from treelens.scores.rows import Row
from treelens.scores.tree_rows import tree_columns, tree_rows
from treelens.store.corpus import Corpus
from treelens.treebank.sampling import choose_sentences
from treelens.treebank.schemes import UD


def learn_from_few(
    selection: Corpus, test: Corpus, start: FittedParser, settings: Mapping[str, Any]
) -> Iterator[Row]:
    """`start` has never seen the language.

    Samples leave out the selection's last fifth, so that it shows what a difference between the two
    treebanks' conventions costs.
    """
    count = len(selection.sentences)
    cut = count * 4 // 5
    evaluation = {"evaluation": test.first(settings["test_sentences"])}
    both = evaluation | {"held-out": selection.of_sentences(range(cut, count))}
    yield from _rows(start, Row(fitted="unseen"), both)
    for size in settings["sizes"]:
        is_sample = size < cut
        pool = selection.sentences[:cut] if is_sample else selection.sentences
        for seed in range(settings["samples"] if is_sample else 1):
            numbers = choose_sentences(pool, min(size, len(pool)), seed if is_sample else None)
            sample = selection.of_sentences(numbers)
            for fitted, begin in (("alone", None), ("from", start)):
                parser = select_parser(find_method("weighted"), sample, start=begin)
                columns = Row(fitted=fitted, size=size, seed=seed)
                yield from _rows(parser, columns, both if is_sample else evaluation)


def _rows(parser: FittedParser, columns: Row, tests: dict[str, Corpus]) -> Iterator[Row]:
    for name, test in tests.items():
        trees = parser.parse_corpus(test)
        shared = tree_columns(test, UD, "few") | columns
        shared |= Row(method="weighted", root="free", subset=name)
        yield from tree_rows(test.sentences, trees, parser, shared)
        error = calibration_error(test.sentences, trees)
        yield shared | Row(metric="calibration_error", value=error)
