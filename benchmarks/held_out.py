"""Weighted heads under other settings, fitted and scored within the English selection data."""

from dataclasses import replace

import numpy as np

from common import corpus
from treelens.methods.weighted_fit import FitSettings, fit_weighted
from treelens.parsers.fitted_parser import FittedParser
from treelens.scores.evaluation import score_trees

sentences, store = corpus("selection")
attention, split, chosen = list(store), len(sentences) * 4 // 5, FitSettings()
held_out = sentences[split:]
for change in (
    {},
    {"word_scale": 0.0},
    {"offset_scale": 0.0},
    {"penalty": 3.0},
    {"penalty": 300.0},
):
    scorer = fit_weighted(attention[:split], sentences[:split], replace(chosen, **change))
    parser = FittedParser("weighted", store.model, "projective", scorer)
    trees = list(map(parser.build_tree, held_out, attention[split:]))
    scores = score_trees(held_out, trees)
    confidence = np.mean([float(c or 0) for tree in trees for c in tree.misc("Confidence")])
    print(
        f"{change or 'chosen'}: UAS {scores.uas:.1f}, LAS {scores.las:.1f}, "
        f"mean confidence {confidence:.2f}"
    )
print(f"held out: {scores.sentences} sentences, {scores.words} words")
