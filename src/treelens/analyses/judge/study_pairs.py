"""The pairs of each of a study's tests: the language's own, their harder forms, and suites."""

from collections.abc import Sequence
from pathlib import Path

from treelens.analyses.judge.plan import AGREEMENT, HARDER_TESTS, JudgeSettings
from treelens.analyses.judge.samples import item_sample, suite_sample, treebank_sample
from treelens.errors import Unanswerable
from treelens.grammar.pair_files import read_pairs
from treelens.grammar.sources import Paradigm, paradigms_in, read_sources
from treelens.grammar.stored import stored_pairs
from treelens.options.pair_files import PairFormat

_ONLY_ORDER = "the treebank gives only pairs of word order, which `judge.order_pairs` leaves out"


def own_paradigms(
    test: str, folder: str, counts: str, settings: JudgeSettings
) -> tuple[list[Paradigm], int]:
    """The sample of a language's pairs, and how many pairs there were to draw from."""
    if test == AGREEMENT:
        (pairs,) = stored_pairs(folder, counts, "evaluation").values()
        sample = treebank_sample(pairs, settings)
        if not sample:
            raise Unanswerable(_ONLY_ORDER)
    else:
        path = Path(folder, f"evaluation-{test}.jsonl")
        if not path.is_file() or not path.stat().st_size:
            raise Unanswerable(f"the treebank gives no pairs with {HARDER_TESTS[test]}")
        pairs = read_pairs(path)
        sample = item_sample(pairs, settings.items_of(test))
    return paradigms_in({test: {test: sample}}), len(pairs)


def suite_paradigms(
    suite: str, files: Sequence[str], settings: JudgeSettings
) -> tuple[list[Paradigm], int]:
    """The sample of one of `judge.suites`, and how many items there were to draw from."""
    paradigms = paradigms_in({suite: read_sources(list(files), PairFormat())})
    return suite_sample(paradigms, settings.pairs), sum(len(each.items) for each in paradigms)
