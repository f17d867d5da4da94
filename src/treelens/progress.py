"""Progress on standard error."""

import os
import sys

from tqdm import tqdm

from treelens.machine import QUIET_JOBS


def progress_bar(description: str, total: int, unit: str) -> tqdm:
    """A bar that stays hidden for quick work, and writes seldom when it goes to a file."""
    interval = 0.2 if sys.stderr.isatty() else 10
    options = {"mininterval": interval, "delay": 1, "smoothing": 0}
    hidden = QUIET_JOBS in os.environ
    return tqdm(desc=description, total=total, unit=f" {unit}", disable=hidden, **options)
