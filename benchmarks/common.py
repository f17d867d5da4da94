"""What the benchmarks share. They read a finished default run, and need an idle machine."""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from treelens.models.identity import ModelSpec
from treelens.plan.grid import Grid
from treelens.plan.layout import Layout
from treelens.plan.settings import load_settings
from treelens.plan.trials import Setup
from treelens.store.corpus import Corpus, open_corpus

Result = TypeVar("Result")

RESULTS = Path(sys.argv[1] if len(sys.argv) > 1 else "results").resolve()
LAYOUT = Layout(Grid(load_settings({"results": str(RESULTS)})))
ENGLISH = Setup("en", "enbert")


def corpus(role: str, signal: str = "attention") -> Corpus:
    return open_corpus(*LAYOUT.corpus(ENGLISH, role, signal))


def model_spec(key: str) -> ModelSpec:
    return ModelSpec.from_file(LAYOUT.model(key))


def timed(work: Callable[..., Result], *arguments: Any, **options: Any) -> tuple[float, Result]:
    start = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - start, result


def peak_megabytes(arguments: list[str], folder: str | None = None) -> float:
    """Of Python with these arguments. By GNU time: a child's own peak starts at its parent's."""
    command = ["time", "--format=%M", sys.executable, *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, check=True)
    return int(done.stderr.split()[-1]) * 1024 / 1e6
