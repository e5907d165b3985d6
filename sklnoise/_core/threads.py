"""Run independent tasks on `n_jobs` threads, with the same result for any number of them."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

from joblib import effective_n_jobs
from sklearn import get_config, set_config
from threadpoolctl import ThreadpoolController


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


class _SharedLimit:
    """BLAS's thread count is global, so the last of several concurrent fits must restore it."""

    lock = threading.Lock()
    holders = 0
    limiter: Any = None


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold BLAS to one thread, so that `n_jobs` alone decides how many threads run."""
    with _SharedLimit.lock:
        if _SharedLimit.holders == 0:
            _SharedLimit.limiter = _blas().limit(limits=1)
        _SharedLimit.holders += 1
    try:
        yield
    finally:
        with _SharedLimit.lock:
            _SharedLimit.holders -= 1
            if _SharedLimit.holders == 0:
                _SharedLimit.limiter.restore_original_limits()


def map_threads[Item, Result](
    task: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None
) -> list[Result]:
    """Return `task(item)` for each item, in order. Tasks may write to shared arrays."""
    items = list(items)
    with serial_blas():
        if len(items) < 2 or (n_threads := effective_n_jobs(n_jobs)) == 1:
            return [task(item) for item in items]
        # joblib polls for results every 10 ms, which is as long as many of these calls take.
        with ThreadPoolExecutor(n_threads, initializer=partial(set_config, **get_config())) as pool:
            return list(pool.map(task, items))


def row_blocks(n_rows: int, block_rows: int) -> list[slice]:
    """Cut `range(n_rows)` into slices. Keep `block_rows` independent of `n_jobs`."""
    step = max(1, block_rows)
    return [slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step)]
