"""The options of every command that runs a model."""

import inspect
from collections.abc import Callable
from enum import StrEnum
from functools import wraps
from typing import Annotated, Any

from typer import Option

from treelens import defaults

Precision = StrEnum("Precision", "auto float32 bfloat16 float16 int8")
_PRECISION = "float16 is for a GPU, and int8 for a CPU; auto is the checkpoint's own, if fast."
_START = "What a causal model reads before each sentence; auto is the separator of its pretraining."
_REMOTE = Option("--trust-remote-code", help="Run the code in the model's repository.")
_CACHE = Option("--cache/--no-cache", help="Reuse what the model gave in earlier calls.")
# Each one's type, option and default.
_OPTIONS: dict[str, tuple[Any, Any, Any]] = {
    "revision": (str | None, Option(help="The model's commit, branch or tag."), None),
    "trust_remote_code": (bool, _REMOTE, False),
    "precision": (Precision, Option(help=_PRECISION), Precision(defaults.PRECISION)),
    "device": (str, Option(help="auto, cpu, cuda, cuda:N or mps."), defaults.DEVICE),
    "start": (str, Option(metavar="auto|none|TOKEN", help=_START), defaults.START),
    "cache": (bool, _CACHE, True),
}
Command = Callable[..., None]


def with_model_options(*without: str) -> Callable[[Command], Command]:
    """The command takes them as `**loading`, to pass on to its Python function."""

    def decorate(command: Command) -> Command:
        *plain, _ = inspect.signature(command).parameters.values()
        keyword = inspect.Parameter.KEYWORD_ONLY
        added = [
            inspect.Parameter(name, keyword, default=default, annotation=Annotated[kind, option])
            for name, (kind, option, default) in _OPTIONS.items()
            if name not in without
        ]

        @wraps(command)
        def wrapper(**given: Any) -> None:
            command(**given | {"precision": given["precision"].value})

        wrapper.__signature__ = inspect.Signature([*plain, *added])  # type: ignore[attr-defined]
        wrapper.__annotations__ = {p.name: p.annotation for p in (*plain, *added)}
        return wrapper

    return decorate
