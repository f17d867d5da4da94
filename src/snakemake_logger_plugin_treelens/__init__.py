"""`snakemake --logger treelens`: a progress bar, the jobs' warnings, and a summary or a cause."""

import logging
import os
import sys
from pathlib import Path
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent
from tqdm import tqdm

from treelens.machine import QUIET_JOBS

_LINES_OF_CAUSE = 12


class LogHandler(LogHandlerBase):
    writes_to_stream = has_filter = True
    writes_to_file = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        os.environ[QUIET_JOBS] = "1"
        self._results: Path | None = None
        self._wants_summary = self._is_interrupted = False
        self._bar: tqdm | None = None
        self._log: Any = None
        # What Snakemake said while no job ran, and its errors.
        self._lines: list[str] = []
        self._errors: list[str] = []
        self._job_logs: dict[int, list[str]] = {}
        self._warnings: set[str] = set()
        self._failures: dict[str, str] = {}

    def emit(self, record: logging.LogRecord) -> None:
        fields, event = vars(record), getattr(record, "event", None)
        if self._log:
            print(self.format(record), file=self._log, flush=True)
        # Ctrl-C also reaches the running jobs, which is no failure of theirs.
        self._is_interrupted |= "on user request" in record.getMessage()
        if "results" in fields:  # the Snakefile's own records
            self._results = Path(fields["results"])
        elif "summary" in fields:
            self._wants_summary = True
        elif event == LogEvent.RUN_INFO:
            self._start(fields["stats"]["total"])
        elif event == LogEvent.PROGRESS and self._bar is not None:
            self._bar.update(fields["done"] - self._bar.n)
        elif event == LogEvent.JOB_INFO:
            self._job_logs[fields["jobid"]] = list(fields["log"])
        elif event == LogEvent.JOB_FINISHED:
            logs = self._job_logs.pop(fields["job_id"], [])
            self._show_warnings(logs)
            # The job may have failed before, and succeeded on a retry.
            earlier_failures = [self._failures.pop(log) for log in logs if log in self._failures]
            if earlier_failures and not self._failures:
                self._errors.clear()
        elif event == LogEvent.JOB_ERROR:
            self._failures |= dict.fromkeys(fields["log"], fields["rule_name"])
        elif record.levelno >= logging.ERROR:
            self._errors.append(record.getMessage())
        elif event is None and self._bar is None:
            self._lines.append(record.getMessage())

    def _start(self, jobs: int) -> None:
        interval = 0.2 if sys.stderr.isatty() else 60
        pace = {"mininterval": interval, "maxinterval": interval, "smoothing": 0, "delay": 1}
        self._bar = tqdm(desc="running", total=jobs, unit=" jobs", **pace)
        if self._results:
            (self._results / "logs").mkdir(parents=True, exist_ok=True)
            self._log = (self._results / "logs/snakemake.log").open("w", encoding="utf-8")

    def _show_warnings(self, logs: list[str]) -> None:
        for line in (line for log in logs for line in _lines_of(log)):
            if line.startswith("warning: ") and line not in self._warnings:
                self._warnings.add(line)
                tqdm.write(line, file=sys.stderr)

    def close(self) -> None:
        """Python closes handlers again at its exit."""
        if os.environ.pop(QUIET_JOBS, None):
            self._finish()
        super().close()

    def _finish(self) -> None:
        bar, summary = self._bar, self._results and self._results / "summary.txt"
        if bar is not None:
            bar.close()
        if self._is_interrupted:
            self._failures, self._errors = {}, []
        by_cause = {tuple(_cause_in(log)): (rule, log) for log, rule in self._failures.items()}
        for cause, (rule, log) in by_cause.items():
            _say(f"The job {rule} failed.", *cause, f"Its log is {log}.")
        is_current = any(line.startswith("Nothing to be done") for line in self._lines)
        if self._failures or self._errors:
            _say(*([] if self._failures else self._errors))
        elif bar is None and not is_current:
            _say(*self._lines)
        elif bar is not None and bar.n < bar.total:
            _say("Interrupted. The finished jobs are kept: run again to go on.")
        elif self._wants_summary and summary and summary.is_file():
            print(summary.read_text(encoding="utf-8"), end="")
        else:
            _say("Everything is up to date." if is_current else "Done.")
        if self._log:
            self._log.close()
            _say(f"Snakemake's log is {self._log.name}.")


def _lines_of(log: str) -> list[str]:
    return Path(log).read_text("utf-8", "replace").splitlines() if Path(log).is_file() else []


def _cause_in(log: str) -> list[str]:
    lines = _lines_of(log)
    first = next((n for n, line in enumerate(lines) if line.startswith("error: ")), None)
    if first is not None:
        return lines[first:][:_LINES_OF_CAUSE]
    killed = "It gave no cause: it may have been killed, as when memory runs out."
    return [*lines[-_LINES_OF_CAUSE:], killed]


def _say(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr)
