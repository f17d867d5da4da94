"""What a rule's script is given, and the frame that it runs in."""

import logging
import os
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from threadpoolctl import threadpool_limits

from treelens.errors import LevelFormatter, TreelensError, dialect
from treelens.files import write_json
from treelens.machine import QUIET_JOBS, collect_garbage_seldom
from treelens.scores.rows import Row
from treelens.store.corpus import Corpus, open_corpus
from treelens.treebank.reader import read_treebank
from treelens.treebank.schemes import SCHEMES, Scheme

log = logging.getLogger("treelens")


class Job:
    """A rule's `input`, `output`, `params`, `wildcards` and `resources`."""

    def __init__(self, snakemake: Any) -> None:
        self.input, self.output, self.params = snakemake.input, snakemake.output, snakemake.params
        self.wildcards, self.resources = snakemake.wildcards, snakemake.resources

    def corpus(self, name: str) -> Corpus:
        """The sentences and features in the inputs `<name>` and `<name>_store`."""
        return open_corpus(self.input[name], self.input[f"{name}_store"])

    @property
    def scheme(self) -> Scheme:
        return SCHEMES[self.params.scheme]

    def words_of_shard(self) -> list[list[str]]:
        """This job's part of the input `treebank`. Shards are consecutive, and count from 1."""
        sentences = read_treebank(self.input.treebank)
        shard, shards = int(self.wildcards.shard), int(self.wildcards.shards)
        start, stop = (len(sentences) * edge // shards for edge in (shard - 1, shard))
        return [sentence.words for sentence in sentences[start:stop]]

    def write_rows(self, analysis: str, rows: Iterable[Row]) -> None:
        """Write scores to the rule's first output, each with its analysis, language and model."""
        origin = {key: self.wildcards.get(key) for key in ("language", "model")}
        write_json(self.output[0], [origin | {"analysis": analysis} | row for row in rows])


@contextmanager
def running(snakemake: Any) -> Iterator[Job]:
    """The frame of every script: it logs to the rule's file, and reports a failure in one place."""
    collect_garbage_seldom()
    dialect.set("config")
    _log_to(snakemake.log[0], f"{snakemake.rule}: ")
    try:
        # Jobs run side by side, and one thread gives the same sums on any count of cores.
        with threadpool_limits(1, user_api="blas"):
            yield Job(snakemake)
    except KeyboardInterrupt:
        sys.exit(130)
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
