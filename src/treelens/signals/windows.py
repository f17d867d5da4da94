"""Cutting a sentence that exceeds the model's window."""

from collections.abc import Sequence


def split_windows(piece_counts: Sequence[int], room: int, *, overlap: bool) -> list[range]:
    """Runs of words with at most `room` pieces each, which together cover the sentence.

    With `overlap`, each starts in the middle of the one before.
    """
    windows = []
    start = 0
    while True:
        end, used = start + 1, piece_counts[start]
        while end < len(piece_counts) and used + piece_counts[end] <= room:
            used += piece_counts[end]
            end += 1
        windows.append(range(start, end))
        if end == len(piece_counts):
            return windows
        start = (start + end + 1) // 2 if overlap else end
