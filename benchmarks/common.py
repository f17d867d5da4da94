"""What the benchmarks share. They read a finished default run, and need an idle machine."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from treelens.files import read_json
from treelens.jobs.corpus import Corpus, open_corpus
from treelens.plan.grid import Grid, Pair
from treelens.plan.layout import Layout
from treelens.plan.settings import load_settings
from treelens.signals.identity import ModelSpec

Result = TypeVar("Result")

RESULTS = Path(sys.argv[1] if len(sys.argv) > 1 else "results").resolve()
LAYOUT = Layout(Grid(load_settings({"results": str(RESULTS)})))
ENGLISH = Pair("en", "enbert")


def corpus(role: str, pair: Pair = ENGLISH, kind: str = "conllu") -> Corpus:
    return open_corpus(LAYOUT.treebank(pair.language, role, kind), LAYOUT.store(pair, role))


def model_spec(key: str) -> ModelSpec:
    return ModelSpec(**read_json(LAYOUT.model(key)))


def timed(work: Callable[..., Result], *arguments: Any, **options: Any) -> tuple[float, Result]:
    start = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - start, result
