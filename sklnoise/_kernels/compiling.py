"""The one decorator that turns a function into a kernel."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba

# These let loops vectorise, yet keep NaN and infinity meaningful.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first call: serial, free of the GIL, and cached on disk where that is possible.

    A kernel may call only kernels of its own file, because numba's cache does not notice a change
    in another file. It is serial because numba's thread pool does not survive a fork.
    """
    compiled: Any = numba.njit(nogil=True, fastmath=_FAST_MATH, error_model="numpy")(function)
    # There may be nowhere to write, as in a read-only install, or NUMBA_DISABLE_JIT may be set.
    with suppress(RuntimeError, AttributeError):
        compiled.enable_caching()
    return compiled
