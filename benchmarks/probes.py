"""Fitting each probe on 1,000 sentences, its choice of layer included, against their extraction."""

from contextlib import ExitStack

from threadpoolctl import threadpool_limits

from common import corpus, model_spec, timed
from treelens.models.model import load_model
from treelens.parsing.selection import select_parser
from treelens.registry import find_method
from treelens.store.features import temporary_corpus
from treelens.store.lazy import part_of

model, sentences = load_model(model_spec("enbert")), corpus("selection").sentences
with ExitStack() as stack:
    stored = temporary_corpus(model, "both", sentences)
    extraction, both = timed(stack.enter_context, stored)
    stack.enter_context(threadpool_limits(1, user_api="blas"))
    for name in ("structural", "bilinear", "combined"):
        read = both if name == "combined" else both._replace(features=part_of(both.features, 1))
        seconds, _ = timed(select_parser, find_method(name), read)
        print(f"{name}: {seconds:.1f} s, {seconds / extraction:.2f} of the extraction's time")
