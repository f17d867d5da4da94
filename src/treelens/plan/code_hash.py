"""A digest of the code behind a job, since Snakemake does not notice edits to a package."""

import ast
import hashlib
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from treelens.plan.home import PACKAGE
from treelens.registry import Method, Signal
from treelens.signals.model_files import remembered

# No result depends on these, or their values reach a job through its settings.
_INERT = {
    *("errors", "files", "progress", "machine", "defaults", "registry"),
    *("jobs.runner", "signals.hub", "signals.model_files"),
}


@cache
def code_hash(*modules: str) -> str:
    """Of these treelens modules and all that they import; comments and layout do not count."""
    seen: dict[str, str] = {}
    pending = list(modules)
    while pending:
        module = pending.pop()
        if module not in seen and module not in _INERT:
            seen[module], imports = _read(_path(module))
            pending += imports
    return hashlib.sha256("".join(seen[name] for name in sorted(seen)).encode()).hexdigest()[:12]


@cache
def registered_hash(record: Method | Signal) -> str:
    """Of the code that a record names. Of a plugin, only its own module is read."""
    names = [record.extract] if isinstance(record, Signal) else [record.fit, record.load]
    parts = []
    for module in sorted({name.partition(":")[0] for name in names}):
        if module.startswith("treelens."):
            parts.append(code_hash(module.removeprefix("treelens.")))
        elif (found := find_spec(module)) and found.origin:
            parts.append(_read(Path(found.origin))[0])
    return hashlib.sha256(repr([record, parts]).encode()).hexdigest()[:12]


def _path(module: str) -> Path:
    return PACKAGE / f"{module.replace('.', '/')}.py"


@cache
def _read(path: Path) -> tuple[str, list[str]]:
    """A digest of the module, and the treelens modules that it imports."""
    source = path.read_bytes()
    key = ["module", sys.version, hashlib.sha256(source).hexdigest()]
    digest, imports = remembered(key, lambda: _parse(source))
    return digest, [name for name in imports if _path(name).is_file()]


def _parse(source: bytes) -> tuple[str, list[str]]:
    tree = ast.parse(source)
    imports = []
    for node in ast.walk(tree):
        if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
            for statement in node.body:
                if isinstance(statement, ast.ImportFrom):
                    statement.module = "typing"
        elif isinstance(node, ast.ImportFrom) and (node.module or "").startswith("treelens."):
            module = (node.module or "").removeprefix("treelens.")
            imports += [
                module,
                *(f"{module}.{alias.name}" for alias in node.names if alias.name.islower()),
            ]
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""
    return hashlib.sha256(ast.unparse(tree).encode()).hexdigest(), imports


def folder_hash(*folders: str) -> str:
    """Of every file in these folders of the package."""
    paths = sorted(path for folder in folders for path in (PACKAGE / folder).iterdir())
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]
