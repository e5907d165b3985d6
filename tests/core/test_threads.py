import time

import pytest
from sklearn import config_context, get_config

from sklnoise._core.threads import map_threads


def test_results_keep_their_order_and_tasks_see_the_callers_configuration():
    with config_context(working_memory=7):
        results = map_threads(lambda item: (item, get_config()["working_memory"]), range(9), 3)
    assert results == [(item, 7) for item in range(9)]


def test_a_failure_cancels_the_tasks_that_have_not_begun():
    begun = []

    def task(item):
        begun.append(item)
        if item == 0:
            raise KeyboardInterrupt
        time.sleep(0.01)

    with pytest.raises(KeyboardInterrupt):
        map_threads(task, range(2000), 2)
    assert len(begun) < 2000
