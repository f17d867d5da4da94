"""Any Hugging Face model that has self-attention over text, ready to be read."""

from dataclasses import dataclass
from typing import Any

import torch

from treelens.signals.engines import Engine, build_engine
from treelens.signals.fingerprint import Fingerprints, fingerprint_checkpoint, fingerprint_network
from treelens.signals.identity import ModelInfo, ModelSpec
from treelens.signals.loading import Checkpoint
from treelens.signals.pieces import WordTokenizer
from treelens.signals.probe import Shape, input_device, probe

# Attention is quadratic in the window.
MAX_WINDOW = 512


@dataclass(frozen=True)
class Model:
    info: ModelInfo
    tokenizer: WordTokenizer
    engine: Engine
    device: torch.device
    width: int


def load_model(spec: ModelSpec) -> Model:
    checkpoint = Checkpoint(spec)
    pieces = checkpoint.tokenizer()
    if spec.random_seed is not None:
        network = checkpoint.untrained_network()
        fingerprints = fingerprint_network(network)
        network = checkpoint.convert(network)
    elif checkpoint.dtype in (torch.float32, checkpoint.saved_dtype):
        network = checkpoint.network()
        fingerprints = fingerprint_checkpoint(checkpoint, exact=network)
    else:
        fingerprints = fingerprint_checkpoint(checkpoint)
        network = checkpoint.network()
    with checkpoint.explaining_failures():
        tokenizer, shape = examine(network, pieces, spec.name)
    info = describe(checkpoint.name, checkpoint.revision, fingerprints, shape, spec.random_seed)
    device = input_device(network)
    with torch.no_grad():
        engine = build_engine(network, shape, int8=spec.precision == "int8")
    return Model(info, tokenizer, engine, device, shape.width)


def examine(network: Any, pieces: Any, name: str) -> tuple[WordTokenizer, Shape]:
    tokenizer = WordTokenizer(pieces, window(network, pieces))
    shape = probe(network, tokenizer, name)
    if shape.causal:
        tokenizer.add_sink()
    return tokenizer, shape


def describe(
    name: str, revision: str | None, prints: Fingerprints, shape: Shape, seed: int | None = None
) -> ModelInfo:
    sizes = (shape.layers, shape.heads)
    return ModelInfo(
        name, revision, prints.sample, *sizes, shape.causal, seed, prints.digest, shape.blocks
    )


def window(network: Any, pieces: Any) -> int:
    """How many pieces one input may hold."""
    limit = min(pieces.model_max_length, MAX_WINDOW)
    positions = getattr(network.config, "max_position_embeddings", None) or -1
    if positions < 1:
        return limit
    table = getattr(getattr(network, "embeddings", None), "position_embeddings", None)
    # RoBERTa numbers its positions from just above the padding token's.
    reserved = getattr(table, "padding_idx", None)
    return min(limit, positions - (0 if reserved is None else reserved + 1))
