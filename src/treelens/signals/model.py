"""Loading any Hugging Face model that has self-attention over text."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers

from treelens.errors import TreelensError
from treelens.signals.devices import choose_device, choose_dtype
from treelens.signals.engines import Engine, build_engine
from treelens.signals.hub import first_line, locate_model
from treelens.signals.identity import ModelInfo, ModelSpec
from treelens.signals.pieces import WordTokenizer

# Attention is quadratic in the window, and is held for all heads at once.
MAX_WINDOW = 512


@dataclass(frozen=True)
class Model:
    info: ModelInfo
    tokenizer: WordTokenizer
    engine: Engine
    device: torch.device
    width: int


def load_model(spec: ModelSpec) -> Model:
    device = choose_device()
    dtype = choose_dtype(spec.precision, device)
    folder, revision = locate_model(spec)
    network, tokenizer = _load_files(spec, folder)
    with torch.inference_mode():
        example, width = _probe(network, tokenizer, spec.name)
        info = ModelInfo(
            name=spec.name if revision else str(folder),
            revision=revision,
            fingerprint=_fingerprint(network),
            layers=example.shape[0],
            heads=example.shape[1],
            causal=bool((example.triu(1) == 0).all()),
            random_seed=spec.random_seed,
        )
    if info.causal:
        tokenizer.add_sink()
    with torch.no_grad():
        engine = build_engine(network.to(device, dtype), int8=spec.precision == "int8")
    return Model(info, tokenizer, engine, device, width)


def _load_files(spec: ModelSpec, folder: Path) -> tuple[Any, WordTokenizer]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    trust = {"trust_remote_code": spec.trust_remote_code}
    try:
        network = _load_network(spec, folder, trust)
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **trust)
        if len(tokenizer) <= len(set(tokenizer.all_special_ids)):
            raise ValueError("it has no tokenizer files")
        window = min(_positions(network), tokenizer.model_max_length, MAX_WINDOW)
        return network, WordTokenizer(tokenizer, window)
    except Exception as error:  # each architecture fails in its own way
        if "trust_remote_code" in str(error):
            raise TreelensError(
                f"{spec.name} needs to run code from its own repository. If you trust that code, "
                "pass --trust-remote-code, or set trust_remote_code in the config or in Python."
            ) from None
        raise TreelensError(f"cannot load the model {spec.name}: {first_line(error)}") from error


def _load_network(spec: ModelSpec, folder: Path, trust: dict[str, bool]) -> Any:
    options = {"attn_implementation": "eager", "dtype": torch.float32, **trust}
    if spec.random_seed is None:
        network, loading = transformers.AutoModel.from_pretrained(
            folder, output_loading_info=True, **options
        )
        # transformers fills in missing weights at random, which would look like a poor model.
        missing = [k for k in loading["missing_keys"] if not k.startswith(("pooler", "decoder"))]
        if missing:
            raise ValueError(f"its files lack {len(missing)} weights, such as {min(missing)}")
    else:
        config = transformers.AutoConfig.from_pretrained(folder, **trust)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(spec.random_seed)
            network = transformers.AutoModel.from_config(config, **options)
    if network.config.is_encoder_decoder or (
        hasattr(network, "decoder") and hasattr(network, "encoder")
    ):
        network = network.get_encoder()
    network.config.use_cache = False
    if hasattr(network, "set_attention_type"):  # BigBird's sparse attention has no full matrix
        network.set_attention_type("original_full")
    return network.eval().requires_grad_(False)


def _positions(network: Any) -> int:
    positions = getattr(network.config, "max_position_embeddings", None) or -1
    table = getattr(getattr(network, "embeddings", None), "position_embeddings", None)
    # RoBERTa numbers its positions from just above the padding token's.
    reserved = getattr(table, "padding_idx", None)
    return MAX_WINDOW if positions < 1 else positions - (0 if reserved is None else reserved + 1)


def _probe(network: Any, tokenizer: WordTokenizer, name: str) -> tuple[torch.Tensor, int]:
    """One input's attention and the states' width: surer than each family's config keys."""
    ids = torch.tensor([tokenizer.wrap(tokenizer.encode(["a", "b"]))])
    try:
        output = network(input_ids=ids, attention_mask=torch.ones_like(ids), output_attentions=True)
    except Exception as error:
        raise TreelensError(f"{name} cannot be run on text alone: {first_line(error)}") from error
    attentions = [a for a in getattr(output, "attentions", None) or () if a is not None]
    if not attentions:
        raise TreelensError(f"{name} has no attention weights, so it has no heads to read")
    if any(a.shape != (1, attentions[0].shape[1], ids.shape[1], ids.shape[1]) for a in attentions):
        raise TreelensError(f"{name} does not give piece-to-piece attention in every layer")
    return torch.cat(attentions), output.last_hidden_state.shape[-1]


def _fingerprint(network: Any) -> str:
    """A digest of a few values from each matrix, free of the names that transformers gives them."""
    samples = sorted(
        weight.flatten()[-4:].numpy().tobytes()
        for name, weight in network.named_parameters()
        if weight.ndim > 1 and not name.startswith("pooler")
    )
    return hashlib.sha256(b"".join(samples)).hexdigest()[:16]
