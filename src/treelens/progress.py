"""Progress on standard error."""

import sys

from tqdm import tqdm


def progress_bar(description: str, total: int, unit: str) -> tqdm:
    """A bar that stays hidden for quick work, and writes seldom when it goes to a file."""
    interval = 0.2 if sys.stderr.isatty() else 10
    return tqdm(
        desc=description, total=total, unit=f" {unit}", mininterval=interval, delay=1, smoothing=0
    )
