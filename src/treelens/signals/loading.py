"""From a model's files to a network, in the precision and on the device that were asked for."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import torch
import transformers

from treelens.errors import TreelensError
from treelens.signals.adapters import add_adapter
from treelens.signals.devices import (
    MEMORY_REMEDY,
    choose_device,
    choose_dtype,
    is_out_of_memory,
    place,
)
from treelens.signals.hub import first_line, locate_model
from treelens.signals.identity import ModelSpec
from treelens.signals.model_files import adapter_base, weight_bytes


class MissingWeights(TreelensError):
    pass


class Checkpoint:
    """A model's folder, found or downloaded. An adapter's also has that of its `base`."""

    def __init__(self, spec: ModelSpec) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.spec = spec
        self.device = choose_device(spec.device)
        self.folder, self.revision = locate_model(spec)
        self.name = spec.name if self.revision else str(self.folder)
        self.adapts = adapter_base(self.folder)
        self.base = self.folder
        if self.adapts:
            self.base, _ = locate_model(replace(spec, name=self.adapts[0], revision=self.adapts[1]))
        self._trust = {"trust_remote_code": spec.trust_remote_code}
        with self.explaining_failures():
            self.config = transformers.AutoConfig.from_pretrained(self.base, **self._trust)
        self.saved_dtype: torch.dtype = self.config.dtype or torch.float32
        self.dtype = choose_dtype(spec.precision, self.device, self.saved_dtype)

    def tokenizer(self) -> Any:
        has_own = (self.folder / "tokenizer_config.json").is_file()
        with self.explaining_failures():
            tokenizer = transformers.AutoTokenizer.from_pretrained(
                self.folder if has_own else self.base, config=self.config, **self._trust
            )
            if len(tokenizer) <= len(set(tokenizer.all_special_ids)):
                raise ValueError("it has no tokenizer files")
        return tokenizer

    def network(self, loader: Any = None) -> Any:
        """The part that reads text; or with one of transformers' auto classes, all of that."""
        size = weight_bytes(self.base) * self.dtype.itemsize // self.saved_dtype.itemsize
        return self._load(loader, self.dtype, place(self.spec.device, self.device, size))

    def exact_network(self) -> Any:
        """With the values that the files hold. Mapped, not read, where their format allows."""
        return self._load(None, self.saved_dtype, {"": "cpu"})

    def untrained_network(self) -> Any:
        """In float32 on the CPU, so that a seed gives the same weights on every device."""
        with self.explaining_failures(), torch.random.fork_rng(devices=[]):
            torch.manual_seed(self.spec.random_seed)
            network = transformers.AutoModel.from_config(
                self.config, attn_implementation="eager", dtype=torch.float32, **self._trust
            )
        return _for_reading(text_encoder(network))

    def convert(self, network: Any) -> Any:
        """Cast and move a network as loading would: some layers must stay in float32."""
        kept = list(network._get_dtype_plan(self.dtype))
        with self.explaining_failures():
            for name, weight in network.named_parameters():
                if not any(re.search(pattern, name) for pattern in kept):
                    weight.data = weight.data.to(self.dtype)
            return network.to(self.device)

    def _load(self, loader: Any, dtype: torch.dtype, device_map: Any) -> Any:
        with self.explaining_failures():
            whole, loading = (loader or transformers.AutoModel).from_pretrained(
                self.base,
                dtype=dtype,
                device_map=device_map,
                attn_implementation="eager",
                use_kernels=False,
                output_loading_info=True,
                **self._trust,
            )
            network = whole if loader else text_encoder(whole)
            # transformers fills in missing weights at random, which would look like a poor model.
            if missing := _needed(loading["missing_keys"], whole, network):
                raise MissingWeights(
                    f"cannot load the model {self.spec.name}: its files lack {len(missing)} "
                    f"weights, such as {min(missing)}"
                )
            if self.adapts:
                add_adapter(whole, self.folder)
        return _for_reading(network)

    @contextmanager
    def explaining_failures(self) -> Iterator[None]:
        name = self.spec.name
        try:
            yield
        except TreelensError:
            raise
        except Exception as error:  # each architecture fails in its own way
            if "trust_remote_code" in str(error):
                raise TreelensError(
                    f"{name} needs to run code from its own repository. If you trust that code, "
                    "pass --trust-remote-code, or set trust_remote_code in the config or in Python."
                ) from None
            if is_out_of_memory(error):
                raise TreelensError(f"out of memory loading {name}. {MEMORY_REMEDY}") from None
            raise TreelensError(f"cannot load the model {name}: {first_line(error)}") from error


def text_encoder(network: Any) -> Any:
    """Without a task head, and without the decoder of an encoder and decoder."""
    network = network.base_model
    has_both = hasattr(network, "decoder") and hasattr(network, "encoder")
    return network.get_encoder() if network.config.is_encoder_decoder or has_both else network


def _for_reading(network: Any) -> Any:
    network.config.use_cache = False
    if hasattr(network, "set_attention_type"):  # BigBird's sparse attention has no full matrix
        network.set_attention_type("original_full")
    return network.eval().requires_grad_(False)


def _needed(names: list[str], whole: Any, network: Any) -> list[str]:
    """Those of `whole`'s weights that `network` reads, and does not compute itself."""
    read = set(network.modules())
    owners = {name: whole.get_submodule(name.rpartition(".")[0]) for name in names}
    return [
        name
        for name, owner in owners.items()
        if owner in read and "pooler" not in name and "Sinusoidal" not in type(owner).__name__
    ]
