"""What a rule's step is given, and how the one script runs it."""

import logging
import os
import sys
import traceback
from pkgutil import resolve_name
from typing import Any

from threadpoolctl import threadpool_limits

from treelens.errors import LevelFormatter, TreelensError
from treelens.files import write_json
from treelens.machine import QUIET_JOBS, collect_garbage_seldom
from treelens.store.corpus import Corpus, open_corpus
from treelens.treebank.schemes import SCHEMES, Scheme

log = logging.getLogger("treelens")


class Job:
    """A rule's `input`, `output`, `params`, `wildcards` and `resources`."""

    def __init__(self, snakemake: Any) -> None:
        self.input, self.output, self.params = snakemake.input, snakemake.output, snakemake.params
        self.wildcards, self.resources = snakemake.wildcards, snakemake.resources

    def corpus(self, name: str) -> Corpus:
        """From the inputs `<name>` and `<name>_store`."""
        return open_corpus(self.input[name], self.input[f"{name}_store"])

    @property
    def scheme(self) -> Scheme:
        return SCHEMES[self.params.scheme]


def run_step(snakemake: Any) -> None:
    """Rows that a step returns go to its first output, with their analysis, language and model."""
    collect_garbage_seldom()
    _log_to(snakemake.log[0], f"{snakemake.rule}: ")
    step = snakemake.params.step
    try:
        # Jobs run side by side, and one thread gives the same sums on any count of cores.
        with threadpool_limits(1, user_api="blas"):
            rows = resolve_name(step["function"])(Job(snakemake))
            if rows is not None:
                origin = {key: snakemake.wildcards.get(key) for key in ("language", "model")}
                origin["analysis"] = step["analysis"]
                write_json(snakemake.output[0], [origin | row for row in rows])
    except TreelensError as error:
        log.error("error: %s", error)
        sys.exit(1)
    except Exception as error:
        log.error("%serror: %r", traceback.format_exc(), error)
        sys.exit(1)
    log.info("done; CPU seconds: %.1f", sum(os.times()[:2]))


def _log_to(path: str, prefix: str) -> None:
    """Warnings go to the terminal too, unless the progress bar shows them."""
    file, terminal = logging.FileHandler(path, "w", encoding="utf-8"), logging.StreamHandler()
    file.setFormatter(LevelFormatter())
    terminal.setFormatter(LevelFormatter(prefix))
    terminal.setLevel(logging.WARNING)
    log.setLevel(logging.INFO)
    log.handlers = [file] if os.environ.get(QUIET_JOBS) else [file, terminal]
