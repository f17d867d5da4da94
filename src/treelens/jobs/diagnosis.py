"""Testing why the ensembles' UAS may differ from the paper's. No default is chosen from this."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from treelens.arcs.scorer import Training
from treelens.files import write_json
from treelens.jobs.corpus import Corpus
from treelens.methods.ensembles import EnsembleScorer, select_ensembles
from treelens.parsers.fitted_parser import FittedParser
from treelens.parsers.storage import load_parser
from treelens.scores.attachment import count_attachments
from treelens.scores.counts import Counts
from treelens.scores.rows import Row, covering, metric_rows
from treelens.treebank.labels import ANY_RELATION, DIRECTIONS
from treelens.treebank.overlap import count_overlap
from treelens.treebank.schemes import SCHEMES
from treelens.treebank.sentence import Sentence

_OPPOSITE = {"d2p": "p2d", "p2d": "d2p"}


def diagnose(
    selection: Corpus,
    evaluation: Corpus,
    parser_file: str,
    one_head_file: str | None,
    heads: int,
    pair: Mapping[str, str],
    target: str,
) -> None:
    parser = load_parser(parser_file)
    gold = evaluation.sentences
    shared: Row = {"experiment": "diagnosis", **pair, "root": "gold", **covering(gold)}
    shared |= {"causal": parser.model.causal, "overlap": count_overlap(parser.seen, gold)}
    scheme = SCHEMES[parser.scheme]
    training = Training(selection.model, selection.features, selection.sentences, scheme, heads)

    def parse(scorer: EnsembleScorer) -> list[Sentence]:
        return list(evaluation.parse(replace(parser, scorer=scorer), root="gold"))

    def uas(scorer: EnsembleScorer) -> Counts:
        return count_attachments(gold, parse(scorer))["uas"]

    def reselect(chosen: Sequence[int]) -> EnsembleScorer | None:
        part = training.of_sentences(chosen)
        found = select_ensembles(part, scorer.pooled) if part.has_arcs else {}
        pooled = tuple(relation for relation in scorer.pooled if found.get(relation))
        return EnsembleScorer(found, pooled) if pooled else None

    scorer = cast(EnsembleScorer, parser.scorer)
    trees = parse(scorer)
    top_label, shares = _arc_shares(trees)
    rows = metric_rows(shares, shared | {"method": "as run", "note": top_label})
    used = range(parser.about["sentences"])
    variants = {
        "first half": reselect(used[: len(used) // 2]),
        "second half": reselect(used[len(used) // 2 :]),
    }
    if others := tuple(relation for relation in scorer.pooled if relation != top_label):
        variants["without top label"] = replace(scorer, pooled=others)
    if one_head_file:
        variants |= dict(_one_head_variants(load_parser(one_head_file)))
    for name, variant in variants.items():
        rows += metric_rows({"uas": uas(variant)}, shared | {"method": name}) if variant else []
    known = [i for i, coverage in enumerate(evaluation.coverage) if not coverage.unknown]
    clean = reselect([i for i in used if not selection.coverage[i].unknown])
    if known and clean:
        settings: Row = shared | {"method": "known pieces"} | covering([gold[i] for i in known])
        rows += metric_rows({"uas": uas(clean).of_sentences(known)}, settings)
    write_json(target, rows)


def _arc_shares(trees: Sequence[Sentence]) -> tuple[str, dict[str, Counts]]:
    labels = Counter(label for tree in trees for label in tree.labels if label != "root")
    top = max(labels, key=labels.__getitem__, default="")
    arcs = np.array([len(tree) - 1 for tree in trees])
    by_top = [tree.labels.count(top) for tree in trees]
    adjacent = [sum(h and abs(h - w) == 1 for w, h in enumerate(tree.heads, 1)) for tree in trees]
    return top, {
        "top_label_share": Counts(np.array(by_top), arcs),
        "neighbour_share": Counts(np.array(adjacent), arcs),
    }


def _one_head_variants(parser: FittedParser) -> Iterator[tuple[str, EnsembleScorer]]:
    labelled = cast(EnsembleScorer, parser.scorer)
    ensembles = labelled.ensembles
    extra = [relation for relation in ("cc", "dep") if ensembles.get(relation)]
    yield "labelled, 1 head, with cc and dep", replace(labelled, pooled=(*labelled.pooled, *extra))
    for name, scorer in (
        ("labelled", labelled),
        ("unlabelled", replace(labelled, pooled=(ANY_RELATION,))),
    ):
        yield f"{name}, 1 head, as run", scorer
        yield f"{name}, 1 head, plain weights", replace(scorer, weight_power=1)
        if parser.model.causal:
            continue  # each arc can be read in one direction only
        for direction in DIRECTIONS:
            one_way = {
                relation: {d: ensemble for d, ensemble in own.items() if d == direction}
                for relation, own in ensembles.items()
            }
            if all(one_way[relation] for relation in scorer.pooled):
                yield f"{name}, 1 head, {direction} only", replace(scorer, ensembles=one_way)
        swapped = {
            relation: {_OPPOSITE[direction]: ensemble for direction, ensemble in own.items()}
            for relation, own in ensembles.items()
        }
        yield f"{name}, 1 head, directions swapped", replace(scorer, ensembles=swapped)
