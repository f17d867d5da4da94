"""Rows of DepAcc, for ensembles and for the positional baseline."""

from collections.abc import Iterator, Mapping, Sequence
from typing import cast

from treelens.jobs.corpus import Corpus
from treelens.methods.ensembles import EnsembleScorer
from treelens.parsers.fitted_parser import FittedParser
from treelens.scores.depacc import DepAccCounts, count_depacc, count_positional, join_directions
from treelens.scores.rows import Row, mean_row
from treelens.treebank.overlap import count_overlap, sentence_keys
from treelens.treebank.schemes import Groups, Scheme
from treelens.treebank.sentence import Sentence


def depacc_rows(
    test: Corpus,
    selection: Sequence[Sentence],
    parsers: Sequence[tuple[Row, FittedParser]],
    scheme: Scheme,
    settings: Row,
    with_baseline: bool = True,
) -> Iterator[Row]:
    """`selection` is the headline one. Both treebanks have the trees that the parsers learnt."""
    shared = {"experiment": "depacc", **test.describe()} | settings
    groups = scheme.groups_in(selection)
    ensembles = [cast(EnsembleScorer, parser.scorer).ensembles for _, parser in parsers]
    results = count_depacc(ensembles, test.features, test.sentences, scheme)
    for (columns, parser), counts in zip(parsers, results, strict=True):
        own = {
            "method": "ensembles",
            "selected": parser.about["sentences"],
            "overlap": count_overlap(parser.seen, test.sentences),
        }
        yield from _rows(counts, groups, shared | columns | own)
    counted_on: Mapping[str, Sequence[Sentence]] = {
        "selection": selection,
        "evaluation": test.sentences,
    }
    for source, sentences in counted_on.items() if with_baseline else ():
        own = {"method": "positional", "source": source}
        if source == "selection":
            own["overlap"] = count_overlap(sentence_keys(selection), test.sentences)
        counts = count_positional(sentences, test.sentences, scheme, test.model.causal)
        yield from _rows(counts, groups, shared | own)


def _rows(counts: DepAccCounts, groups: Groups, settings: Row) -> Iterator[Row]:
    for (relation, direction), own in counts.items():
        yield mean_row("depacc", [own], settings | {"relation": relation, "direction": direction})
    by_relation = join_directions(counts)
    for name, group in groups.items():
        if parts := [by_relation[relation] for relation in group if relation in by_relation]:
            missing = [relation for relation in group if relation not in by_relation]
            note = f"left out: {', '.join(missing)}" if missing else ""
            described = {"relation": name, "relations": len(parts), "note": note}
            yield mean_row("depacc_mean", parts, settings | described)
