"""What syntax does this language model know, in which heads, in which languages?

The names in `__all__` are the public interface. All submodules are internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from treelens.errors import TreelensError

if TYPE_CHECKING:
    from treelens.api.parser import Parser, load, select
    from treelens.api.signals import attention, reducibility
    from treelens.api.trees import Tree, evaluate, read, write

__all__ = [
    "Parser",
    "Tree",
    "TreelensError",
    "attention",
    "evaluate",
    "load",
    "read",
    "reducibility",
    "select",
    "write",
]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `import treelens` is instant.
    for module in ("trees", "parser", "signals") if name in __all__ else ():
        if found := getattr(import_module(f"treelens.api.{module}"), name, None):
            return found
    raise AttributeError(f"module 'treelens' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
