"""Snakemake's log, turned into a progress bar, the jobs' warnings, and a summary or a cause."""

import json
import re
import signal
import subprocess
import sys
from pathlib import Path
from threading import Timer
from typing import TextIO

from tqdm import tqdm

from treelens.plan.home import ANNOUNCE, ANNOUNCEMENT
from treelens.progress import progress_bar

_TOTAL = re.compile(r"total +(\d+)")
_DONE = re.compile(r"(\d+) of (\d+) steps \(.*\) done")
_WARNING = re.compile(r"\w+: (warning: .*)")
_FAILED = re.compile(r"Error in rule (\w+):")
_FAILED_LOG = re.compile(r"\s*log: (.*?) \(check log file")
_LINES_OF_CAUSE = 12


def run_with_progress(command: list[str], environment: dict[str, str]) -> int:
    watcher = _Watcher()
    with subprocess.Popen(
        command,
        env=environment | {ANNOUNCE: "1"},
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    ) as process:

        def interrupt() -> None:
            if not watcher.is_stopping:
                process.send_signal(signal.SIGINT)

        # Snakemake stops its jobs itself, and is waited for. Ctrl-C reaches it too, and a second
        # signal would cut its cleaning short, so one is passed on only if it did not react.
        signal.signal(signal.SIGINT, lambda *_: Timer(2, interrupt).start())
        signal.signal(signal.SIGTERM, lambda *_: process.terminate())
        for line in process.stderr or ():
            watcher.read(line.rstrip("\n"))
    watcher.finish(succeeded=process.returncode == 0)
    return process.returncode if process.returncode >= 0 else 128 - process.returncode


class _Watcher:
    def __init__(self) -> None:
        self.is_stopping = False
        self._lines: list[str] = []
        self._log: TextIO | None = None
        self._results: Path | None = None
        self._wants_summary = False
        self._bar: tqdm | None = None
        self._warnings: set[str] = set()
        self._failed_rule: str | None = None
        self._failures: dict[str, str] = {}

    def read(self, line: str) -> None:
        if line.startswith(ANNOUNCEMENT):
            results, self._wants_summary = json.loads(line.removeprefix(ANNOUNCEMENT))
            self._results = Path(results)
            return
        self._lines.append(line)
        self.is_stopping |= "Terminating processes on user request" in line
        if self._log:
            print(line, file=self._log, flush=True)
        if (total := _TOTAL.fullmatch(line.strip())) and self._bar is None:
            self._start(int(total[1]))
        elif (done := _DONE.fullmatch(line)) and self._bar is not None:
            self._bar.update(int(done[1]) - self._bar.n)
        elif (warning := _WARNING.search(line)) and warning[1] not in self._warnings:
            self._warnings.add(warning[1])
            tqdm.write(warning[1], file=sys.stderr)
        elif failed := _FAILED.search(line):
            self._failed_rule = failed[1]
        elif self._failed_rule and (log := _FAILED_LOG.match(line)):
            self._failures[log[1]], self._failed_rule = self._failed_rule, None

    def _start(self, jobs: int) -> None:
        self._bar = progress_bar("running", jobs, "jobs")
        if not sys.stderr.isatty():
            self._bar.mininterval = self._bar.maxinterval = 60
        if self._results:
            path = self._results / "logs/snakemake.log"
            path.parent.mkdir(parents=True, exist_ok=True)
            self._log = open(path, "w", encoding="utf-8")  # noqa: SIM115
            print(*self._lines, sep="\n", file=self._log)

    def finish(self, succeeded: bool) -> None:
        if self._bar is not None:
            self._bar.close()
        is_current = any(line.startswith("Nothing to be done") for line in self._lines)
        if self._bar is None and not (succeeded and is_current):
            _say(*self._lines)  # no job started, so Snakemake's own words are the answer
        elif self.is_stopping:
            _say("Interrupted. The finished jobs are kept: run again to go on.")
        elif not succeeded:
            self._explain_failure()
        elif self._wants_summary and self._results and (self._results / "summary.txt").is_file():
            print((self._results / "summary.txt").read_text(encoding="utf-8"), end="")
        else:
            _say("Everything is up to date." if is_current else "Done.")
        if self._log:
            self._log.close()
            _say(f"Snakemake's log is {_short(Path(self._log.name))}.")

    def _explain_failure(self) -> None:
        for log, rule in self._failures.items():
            path = Path(log)
            lines = path.read_text("utf-8", "replace").splitlines() if path.is_file() else []
            first = next((n for n, line in enumerate(lines) if line.startswith("error: ")), None)
            cause = lines[-_LINES_OF_CAUSE:] if first is None else lines[first:][:_LINES_OF_CAUSE]
            if first is None:
                cause.append("It gave no cause: it may have been killed, as when memory runs out.")
            _say(f"The job {rule} failed.", *cause, f"Its log is {log}.")
        if not self._failures:
            _say(*self._lines[-_LINES_OF_CAUSE:])


def _short(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _say(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr)
