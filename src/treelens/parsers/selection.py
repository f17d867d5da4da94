"""From a treebank and its attention to a parser, by each method."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from treelens.arcs.ensembles import EnsembleScorer, select_ensembles
from treelens.arcs.roots import select_root_heads
from treelens.arcs.weighted_fit import FitSettings, fit_weighted
from treelens.defaults import ENSEMBLE_SIZE
from treelens.errors import TreelensError
from treelens.parsers.head_parser import HeadParser
from treelens.parsers.methods import METHODS
from treelens.signals.identity import ModelInfo
from treelens.signals.word_attention import WordAttention
from treelens.treebank.labels import ANY_RELATION, NON_CLAUSAL, RELATIONS
from treelens.treebank.sentence import Sentence
from treelens.trees.decoders import DECODERS, decode

log = logging.getLogger(__name__)

_ENOUGH_TO_HOLD_OUT = 200


def check_selection(method: str, sentences: Sequence[Sentence], heads: int) -> None:
    if method not in METHODS:
        raise TreelensError(f"unknown method {method!r}: use {', '.join(METHODS)}")
    if heads < 1:
        raise TreelensError(f"an ensemble needs at least one head, not {heads}")
    if not any(head for sentence in sentences for head in sentence.heads):
        raise TreelensError("the selection sentences hold no arc: each is a single word")


def select_parser(
    method: str,
    model: ModelInfo,
    attention: Sequence[WordAttention],
    sentences: Sequence[Sentence],
    heads: int = ENSEMBLE_SIZE,
) -> HeadParser:
    """For the MODIFIED_METHODS, pass the modified sentences."""
    check_selection(method, sentences, heads)
    about = describe_selection(sentences)
    if method == "weighted":
        decoder, trial = _choose_decoder(attention, sentences)
        scorer = fit_weighted(attention, sentences)
        return HeadParser(method, model, decoder, scorer, about | trial)
    if method == "tree":
        from treelens.parsers.tree_search import select_for_trees  # loads numba

        return HeadParser(
            method, model, "projective", select_for_trees(attention, sentences), about
        )
    found = select_ensembles(attention, sentences, heads, (*RELATIONS, ANY_RELATION))
    about["missing_labels"] = [relation for relation in RELATIONS if relation not in found]
    if about["missing_labels"]:
        log.info("left out, having no example: %s", ", ".join(about["missing_labels"]))
    pooled = tuple(relation for relation in NON_CLAUSAL if relation in found) or (ANY_RELATION,)
    ensembles = EnsembleScorer(found, pooled)
    if method == "ensembles":
        return HeadParser(method, model, "mst", ensembles, about)
    root_heads = select_root_heads(attention, [sentence.heads.index(0) for sentence in sentences])
    return HeadParser(method, model, "projective", replace(ensembles, root_heads=root_heads), about)


def describe_selection(sentences: Sequence[Sentence]) -> dict[str, Any]:
    return {"sentences": len(sentences), "words": sum(map(len, sentences))}


def _choose_decoder(
    attention: Sequence[WordAttention], sentences: Sequence[Sentence]
) -> tuple[str, dict[str, Any]]:
    """Fit briefly on four fifths of the sentences, and try each decoder on the rest."""
    kept = [number for number in range(len(sentences)) if number % 5]
    if len(sentences) < _ENOUGH_TO_HOLD_OUT or all(len(sentences[n]) == 1 for n in kept):
        return "projective", {}
    pilot = fit_weighted(
        [attention[n] for n in kept], [sentences[n] for n in kept], FitSettings(epochs=2)
    )
    hits = dict.fromkeys(DECODERS, 0)
    for own, sentence in zip(attention[::5], sentences[::5], strict=True):
        scores = pilot.score(own).scores
        for decoder in DECODERS:
            hits[decoder] += int((decode(scores, decoder) == sentence.heads).sum())
    words = sum(map(len, sentences[::5]))
    trial = {decoder: round(100 * count / words, 1) for decoder, count in hits.items()}
    return max(hits, key=hits.__getitem__), {"held_out_uas": trial}
