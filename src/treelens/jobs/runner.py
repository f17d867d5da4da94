"""What every job shares: its log, its threads, and a clean end on a user's mistake."""

import logging
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from threadpoolctl import threadpool_limits

from treelens.errors import LevelFormatter, TreelensError
from treelens.machine import collect_garbage_seldom


@contextmanager
def job(snakemake: Any, *, announce: bool = False) -> Iterator[None]:
    """Everything goes to the log; warnings, and with `announce` all else, to the terminal too."""
    collect_garbage_seldom()
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.INFO if announce else logging.WARNING)
    terminal.setFormatter(LevelFormatter(f"{snakemake.rule}: "))
    file = logging.FileHandler(snakemake.log[0], "w", encoding="utf-8")
    file.setFormatter(LevelFormatter())
    log = logging.getLogger("treelens")
    log.setLevel(logging.INFO)
    log.handlers = [terminal, file]
    try:
        # Jobs run side by side, and one thread gives the same sums on any count of cores.
        with threadpool_limits(1, user_api="blas"):
            yield
    except TreelensError as error:
        log.error("error: %s", error)
        sys.exit(1)
    except Exception as error:
        log.error("%serror: %r", traceback.format_exc(), error)
        sys.exit(1)
    log.info("done; CPU seconds: %.1f", sum(os.times()[:2]))
