"""What syntax does this language model know, in which heads, in which languages?

The names in `__all__` are the public interface. All submodules are internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from treelens.errors import TreelensError

if TYPE_CHECKING:
    from treelens.api.ablation import ablate
    from treelens.api.agreement import pairs
    from treelens.api.catalogue import treebanks
    from treelens.api.evaluation import compare, evaluate
    from treelens.api.explorer import show
    from treelens.api.head_ranking import heads
    from treelens.api.judging import judge
    from treelens.api.parser import Parser, load
    from treelens.api.results import read_scores
    from treelens.api.selection import select
    from treelens.api.signals import attention, reducibility
    from treelens.api.tracing import trace
    from treelens.api.trees import Tree, read, write
    from treelens.api.word_values import surprisal

__all__ = [
    "Parser",
    "Tree",
    "TreelensError",
    "ablate",
    "attention",
    "compare",
    "evaluate",
    "heads",
    "judge",
    "load",
    "pairs",
    "read",
    "read_scores",
    "reducibility",
    "select",
    "show",
    "surprisal",
    "trace",
    "treebanks",
    "write",
]
_MODULES = {
    "ablation": ("ablate",),
    "agreement": ("pairs",),
    "catalogue": ("treebanks",),
    "word_values": ("surprisal",),
    "evaluation": ("compare", "evaluate"),
    "explorer": ("show",),
    "judging": ("judge",),
    "tracing": ("trace",),
    "head_ranking": ("heads",),
    "parser": ("Parser", "load"),
    "results": ("read_scores",),
    "selection": ("select",),
    "signals": ("attention", "reducibility"),
    "trees": ("Tree", "read", "write"),
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `import treelens` is instant.
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"treelens.api.{module}"), name)
    if name == "__version__":
        return import_module("treelens.machine").treelens_version()
    raise AttributeError(f"module 'treelens' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
