"""From a model's files to a network, in the precision and on the device that were asked for."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import torch
import transformers

from treelens.errors import TreelensError
from treelens.models.adapters import add_adapter
from treelens.models.devices import (
    MEMORY_REMEDY,
    choose_device,
    choose_dtype,
    is_out_of_memory,
    place,
)
from treelens.models.hub import first_line, locate_model
from treelens.models.identity import ModelSpec
from treelens.models.model_files import adapter_base, weight_bytes

NO_HEAD = "has no language-model head, so it gives no probabilities to compare"
_OTHER_TASKS = ("Classification", "QuestionAnswering", "MultipleChoice")


class ModelFolder:
    """A model's folder, found or downloaded. An adapter's also has that of its `base`."""

    def __init__(self, spec: ModelSpec) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.spec = spec
        self.device = choose_device(spec.device)
        self.path, commit = locate_model(spec)
        self.resolved = replace(spec, name=spec.name if commit else str(self.path), revision=commit)
        self.adapts = adapter_base(self.path)
        self.base = self.path
        if self.adapts:
            self.base, _ = locate_model(replace(spec, name=self.adapts[0], revision=self.adapts[1]))
        self._trust = {"trust_remote_code": spec.trust_remote_code}
        with self.explaining_failures():
            self.config = transformers.AutoConfig.from_pretrained(self.base, **self._trust)
        self.saved_dtype: torch.dtype = self.config.dtype or torch.float32
        self.dtype = choose_dtype(spec.precision, self.device, self.saved_dtype)

    def tokenizer(self) -> Any:
        has_tokenizer = (self.path / "tokenizer_config.json").is_file()
        with self.explaining_failures():
            tokenizer = transformers.AutoTokenizer.from_pretrained(
                self.path if has_tokenizer else self.base, config=self.config, **self._trust
            )
            if len(tokenizer) <= len(set(tokenizer.all_special_ids)):
                raise ValueError("it has no tokenizer files")
        return tokenizer

    def network(self, with_head: bool = False) -> Any:
        """The part that reads text, or the whole of it with its language-model head."""
        size = weight_bytes(self.base) * self.dtype.itemsize // self.saved_dtype.itemsize
        return self._load(with_head, self.dtype, place(self.spec.device, self.device, size))

    def exact_network(self) -> Any:
        """With the values that the files hold. Mapped, not read, where their format allows."""
        return self._load(False, self.saved_dtype, {"": "cpu"})

    def untrained_network(self, with_head: bool) -> Any:
        """In float32 on the CPU, so that a seed gives the same weights on every device."""
        with self.explaining_failures(), torch.random.fork_rng(devices=[]):
            torch.manual_seed(self.spec.random_seed)
            whole = self._loader(with_head).from_config(
                self.config, attn_implementation="eager", dtype=torch.float32, **self._trust
            )
        return _for_reading(whole if with_head else text_encoder(whole))

    def convert(self, network: Any) -> Any:
        """Cast and move a network as loading would: some layers must stay in float32."""
        kept = list(network._get_dtype_plan(self.dtype))
        with self.explaining_failures():
            for name, weight in network.named_parameters():
                if not any(re.search(pattern, name) for pattern in kept):
                    weight.data = weight.data.to(self.dtype)
            return network.to(self.device)

    def _loader(self, with_head: bool) -> Any:
        if not with_head:
            return transformers.AutoModel
        refuse_other_tasks(self.spec.name, self.config, self.config.architectures or [])
        is_masked = type(self.config) in transformers.MODEL_FOR_MASKED_LM_MAPPING
        if is_masked and not getattr(self.config, "is_decoder", False):
            return transformers.AutoModelForMaskedLM
        return transformers.AutoModelForCausalLM

    def _load(self, with_head: bool, dtype: torch.dtype, device_map: Any) -> Any:
        with self.explaining_failures():
            whole, loading = self._loader(with_head).from_pretrained(
                self.base,
                dtype=dtype,
                device_map=device_map,
                attn_implementation="eager",
                use_kernels=False,
                output_loading_info=True,
                **self._trust,
            )
            network = whole if with_head else text_encoder(whole)
            # transformers fills in missing weights at random, which would look like a poor model.
            if missing := _needed(loading["missing_keys"], whole, network):
                cause = f"its files lack {len(missing)} weights, such as {min(missing)}"
                raise ValueError(f"it {NO_HEAD}, or is damaged: {cause}" if with_head else cause)
            if self.adapts:
                add_adapter(whole, self.path)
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


def refuse_other_tasks(name: str, config: Any, architectures: Sequence[str]) -> None:
    if config.is_encoder_decoder:
        raise TreelensError(
            f"{name} is an encoder and decoder: this needs a masked or causal model"
        )
    # A head tied to the embeddings would load, but no longer fits what was trained for the task.
    if any(architecture.endswith(_OTHER_TASKS) for architecture in architectures):
        raise TreelensError(f"{name} {NO_HEAD}: it is a {architectures[0]}")


def text_encoder(network: Any) -> Any:
    """Without a task head, and without the decoder of an encoder and decoder."""
    network = network.base_model
    has_both = hasattr(network, "decoder") and hasattr(network, "encoder")
    return network.get_encoder() if network.config.is_encoder_decoder or has_both else network


def _for_reading(network: Any) -> Any:
    network.config.use_cache = False
    # BigBird's sparse attention has no full matrix.
    if hasattr(network.base_model, "set_attention_type"):
        network.base_model.set_attention_type("original_full")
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
