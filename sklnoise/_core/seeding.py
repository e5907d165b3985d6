"""Turn a caller's `random_state` into seeds."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils import check_random_state

from sklnoise._core.errors import checking_input


@checking_input()
def draw_seed(random_state: Any) -> int:
    """Return a seed. None draws a fresh one, and leaves numpy's global state alone."""
    source = np.random.RandomState() if random_state is None else check_random_state(random_state)
    return int(source.randint(2**31 - 1))


def seeded_clone(estimator: Any, seed: int) -> Any:
    """Return an unfitted copy, in which each part that has no seed of its own has this one."""
    unseeded = [
        name
        for name, value in estimator.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    return clone(estimator).set_params(**dict.fromkeys(unseeded, seed))
