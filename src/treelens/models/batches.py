"""Cutting inputs into batches, and running those."""

import logging
import math
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from operator import neg
from typing import TypeVar

import torch

from treelens.errors import TreelensError
from treelens.models.devices import is_out_of_memory, memory_remedy

log = logging.getLogger(__name__)

_WORKERS = 2
# With fewer, a worker would idle for much of the time.
_ENOUGH_FOR_WORKERS = 6

Result = TypeVar("Result")


def run_in_batches(
    lengths: Sequence[int],
    budget: int,
    run: Callable[[range], Result],
    *,
    concurrent: bool = False,
) -> Iterator[tuple[range, Result]]:
    """Run inputs, given longest first, in even batches of at most `budget` pieces.

    A batch holds inputs of one length, since padding changes some models' results. `concurrent`
    says that `run` is thread-safe and works on the CPU. When the device runs out of memory, the
    budget is halved and the batch run again.
    """
    batches = deque(_split(lengths, budget))
    shareable = torch.get_num_threads() % _WORKERS == 0
    if concurrent and shareable and len(batches) >= _ENOUGH_FOR_WORKERS:
        try:
            for result in _run_side_by_side(list(batches), run):
                yield batches.popleft(), result
        except (RuntimeError, MemoryError) as error:
            # The rest then run one at a time.
            if not is_out_of_memory(error):
                raise
    while batches:
        batch = batches.popleft()
        try:
            result = run(batch)
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
            if len(batch) == 1:
                raise TreelensError(
                    f"out of memory on one input of {lengths[batch[0]]} pieces. {memory_remedy()}"
                ) from None
            budget = len(batch) * lengths[batch[0]] // 2
            log.warning("out of memory: retrying with batches of %d pieces", budget)
            torch.cuda.empty_cache()
            batches = deque(_split(lengths, budget, batch[0]))
            continue
        yield batch, result


def _split(lengths: Sequence[int], budget: int, start: int = 0) -> Iterator[range]:
    while start < len(lengths):
        end = bisect_right(lengths, -lengths[start], key=neg)
        batches = math.ceil((end - start) / max(1, budget // lengths[start]))
        size = math.ceil((end - start) / batches)
        yield range(start, start + size)
        start += size


def _run_side_by_side(batches: Sequence[range], run: Callable[[range], Result]) -> Iterator[Result]:
    """Threads that share a batch wait for each other after every operation; these do not."""
    threads = torch.get_num_threads()
    share = threads // _WORKERS
    pool = ThreadPoolExecutor(_WORKERS, initializer=torch.set_num_threads, initargs=(share,))
    # Only a few batches ahead of the reader, so that results do not pile up.
    started: deque[Future[Result]] = deque()
    torch.set_num_threads(share)
    try:
        for batch in batches:
            started.append(pool.submit(run, batch))
            if len(started) > 2 * _WORKERS:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)
