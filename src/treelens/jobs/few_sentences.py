"""A new language from a few sentences: unseen, from those alone, and from another parser."""

from collections.abc import Iterator
from typing import Any

from treelens.arcs.scorer import Training
from treelens.jobs.corpus import Corpus
from treelens.jobs.evaluation import tree_columns, tree_rows
from treelens.parsers.fitted_parser import FittedParser
from treelens.parsers.selection import select_parser
from treelens.registry import find_method
from treelens.scores.calibration import calibration_error
from treelens.scores.rows import Row
from treelens.treebank.sampling import choose_sentences
from treelens.treebank.schemes import UD


def few_sentence_rows(
    selection: Corpus, test: Corpus, start: FittedParser, settings: dict[str, Any], columns: Row
) -> Iterator[Row]:
    """`start` has never seen the language.

    Samples leave out the selection's last fifth, so that it shows what a difference between the two
    treebanks' conventions costs.
    """
    whole = Training(selection.model, selection.features, selection.sentences)
    cut = len(selection.sentences) * 4 // 5
    tests = {
        "evaluation": test.part(slice(settings["test_sentences"])),
        "held-out": selection.part(slice(cut, None)),
    }

    def rows(parser: FittedParser, own: Row, names: list[str]) -> Iterator[Row]:
        for name in names:
            gold, trees = tests[name].sentences, list(tests[name].parse(parser))
            shared = tree_columns(tests[name], UD, "few") | columns | own
            shared |= {"method": "weighted", "root": "free", "subset": name}
            yield from tree_rows(gold, trees, parser, shared)
            yield shared | {"metric": "calibration_error", "value": calibration_error(gold, trees)}

    yield from rows(start, {"source": "unseen"}, list(tests))
    for size in settings["sizes"]:
        is_sample = size < cut
        pool = selection.sentences[:cut] if is_sample else selection.sentences
        for seed in range(settings["samples"] if is_sample else 1):
            chosen = choose_sentences(pool, min(size, len(pool)), seed if is_sample else None)
            for source, begin in (("alone", None), ("from", start)):
                parser = select_parser(find_method("weighted"), whole.of_sentences(chosen), begin)
                own = {"source": source, "size": size, "seed": seed}
                yield from rows(parser, own, list(tests) if is_sample else ["evaluation"])
