"""Selecting a parser."""

import logging
from dataclasses import replace
from typing import cast

from threadpoolctl import threadpool_limits

from treelens.api.models import ModelArgument, ModelSource
from treelens.api.parser import Parser
from treelens.api.trees import Treebank, as_treebank
from treelens.arcs.scorer import Training
from treelens.defaults import DEVICE, ENSEMBLE_SIZE, PRECISION, SELECTION_SENTENCES
from treelens.errors import TreelensError
from treelens.files import PathLike
from treelens.methods.state_fitting import state_number
from treelens.parsers.selection import check_selection, check_start, select_parser
from treelens.parsers.storage import load_parser
from treelens.registry import find_method
from treelens.signals.features import temporary_features
from treelens.text.training import train_tokenizer
from treelens.treebank.modify import modify_sentence
from treelens.treebank.sampling import choose_sentences
from treelens.treebank.schemes import choose_scheme
from treelens.treebank.withheld import require_words

log = logging.getLogger(__name__)


def select(
    treebank: Treebank,
    model: ModelArgument | None = None,
    *,
    method: str | None = None,
    sentences: int | None = None,
    heads: int = ENSEMBLE_SIZE,
    seed: int | None = None,
    layer: int | str | None = None,
    start_from: PathLike | Parser | None = None,
    tokenizer: bool = False,
    scheme: str | None = None,
    revision: str | None = None,
    trust_remote_code: bool = False,
    precision: str = PRECISION,
    device: str = DEVICE,
) -> Parser:
    """Select on the first `sentences` of a treebank (1,000), or with `seed` on a random sample.

    method: by default "ensembles", or with `start_from` "weighted"
    layer: for a probe on hidden states, the block whose output is read, or "embeddings"
    start_from: a parser, its file or a preset, whose weights and model are taken as the start
    tokenizer: whether to train one on the treebank's text
    scheme: "ud" or "sud"; by default the labels decide
    """
    start = start_from._parser if isinstance(start_from, Parser) else None
    if start is None and start_from is not None:
        start = load_parser(cast(PathLike, start_from))
    if model is None and start is None:
        raise TreelensError("give a model, or a parser to start from")
    if model is None and start is not None:
        model, revision = start.model.name, start.model.revision
    method = method or ("weighted" if start else "ensembles")
    chosen_method = find_method(method)
    if layer is not None and chosen_method.signal == "attention":
        raise TreelensError(
            f"a layer is for the probes on hidden states, and {method} reads attention"
        )
    source = ModelSource(cast(ModelArgument, model), revision, trust_remote_code, precision, device)
    every = as_treebank(treebank)
    size = min(SELECTION_SENTENCES, len(every)) if sentences is None else sentences
    chosen = [every[number] for number in choose_sentences(every, size, seed)]
    require_words(chosen)
    check_selection(chosen, heads)
    chosen_scheme = choose_scheme(scheme, every)
    if start:
        check_start(start, chosen_method, chosen_scheme)
    splitter = train_tokenizer(every) if tokenizer else None
    log.info("selecting on %d of the treebank's %d sentences", len(chosen), len(every))
    if chosen_method.trees == "modified" and chosen_scheme.modifiable:
        chosen = list(map(modify_sentence, chosen))
    words = [sentence.words for sentence in chosen]
    with source.open() as loaded:
        if start:
            start.require_model(loaded.info)
        if layer is not None:
            state_number(layer, loaded.info.depth)  # refuses a wrong one before the extraction
        with (
            temporary_features(chosen_method.signal, loaded, words) as features,
            # One thread, as in the workflow, so that both give the same parser.
            threadpool_limits(1, user_api="blas"),
        ):
            training = Training(loaded.info, features, chosen, chosen_scheme, heads, layer)
            selected = select_parser(chosen_method, training, start)
    return Parser(replace(selected, tokenizer=splitter), source)
