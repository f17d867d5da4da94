"""The options of everything that runs a model."""

from dataclasses import dataclass
from typing import Literal

from treelens.defaults import DEVICE, PRECISION, START
from treelens.options.declaring import Options, declare


@dataclass(frozen=True, kw_only=True)
class Running(Options):
    """What may be chosen even where a stored parser says which model it is."""

    trust_remote_code: bool = declare(False, "Run the code in the model's repository.")
    precision: Literal["auto", "float32", "bfloat16", "float16", "int8"] = declare(
        PRECISION,
        "float16 is for a GPU, and int8 for a CPU; auto is the checkpoint's own, if fast.",
    )
    device: str = declare(DEVICE, "auto, cpu, cuda, cuda:N or mps.")
    cache: bool | None = declare(
        None, "Reuse what the model gave in earlier calls. It is on for a model's files."
    )


@dataclass(frozen=True, kw_only=True)
class Loading(Running):
    revision: str | None = declare(None, "The model's commit, branch or tag.")
    start: str = declare(
        START,
        "What a causal model reads before the text; auto is the separator of its pretraining.",
        "auto|none|TOKEN",
    )


@dataclass(frozen=True, kw_only=True)
class LoadingOrControl(Loading):
    control: Literal["random", "position"] | None = declare(
        None, "In place of the model: an untrained copy, or heads that know only position."
    )
