"""Fitting each probe on 1,000 sentences, its choice of layer included, against their extraction."""

from contextlib import ExitStack

from threadpoolctl import threadpool_limits

from common import corpus, model_spec, timed
from treelens.arcs.scorer import Training
from treelens.parsers.selection import select_parser
from treelens.registry import find_method
from treelens.signals.features import part_of, temporary_features
from treelens.signals.model import load_model

model, sentences = load_model(model_spec("enbert")), corpus("selection").sentences
with ExitStack() as stack:
    stored = temporary_features("both", model, [sentence.words for sentence in sentences])
    extraction, both = timed(stack.enter_context, stored)
    stack.enter_context(threadpool_limits(1, user_api="blas"))
    for name in ("structural", "bilinear", "combined"):
        features = both if name == "combined" else part_of(both, 1)
        seconds, _ = timed(
            select_parser, find_method(name), Training(model.info, features, sentences)
        )
        print(f"{name}: {seconds:.1f} s, {seconds / extraction:.2f} of the extraction's time")
