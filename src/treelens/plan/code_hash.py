"""A digest of the code behind a job, since Snakemake does not notice edits to a package."""

import ast
import hashlib
from functools import cache

from treelens.plan.home import PACKAGE

# No result depends on these, or their values reach a job through its settings.
_INERT = {"errors", "files", "progress", "machine", "defaults", "jobs.runner", "signals.hub"}


def code_hash(*modules: str) -> str:
    """Of these treelens modules and all that they import; comments and layout do not count."""
    seen: dict[str, str] = {}
    pending = list(modules)
    while pending:
        module = pending.pop()
        if module not in seen and module not in _INERT:
            seen[module], imports = _read(module)
            pending += imports
    return hashlib.sha256("".join(seen[name] for name in sorted(seen)).encode()).hexdigest()[:12]


@cache
def _read(module: str) -> tuple[str, list[str]]:
    tree = ast.parse((PACKAGE / f"{module.replace('.', '/')}.py").read_bytes())
    imports = []
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("treelens."):
            imports.append((node.module or "").removeprefix("treelens."))
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""
    return ast.unparse(tree), imports


def folder_hash(*folders: str) -> str:
    """Of every file in these folders of the package."""
    paths = sorted(path for folder in folders for path in (PACKAGE / folder).iterdir())
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]
