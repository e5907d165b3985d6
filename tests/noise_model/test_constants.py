"""The constants are what the fitting command wrote, for the statistics as they are defined."""

import pytest

from sklnoise._noise import constants
from sklnoise._noise.model import Parameters
from sklnoise._noise.survey import Statistics
from tests.reference.noise_probe import digest, probe

REMEDY = "Run python -m benchmarks.default.training."


def test_no_constant_was_adjusted():
    assert digest(constants.TABLES, constants.PROBE) == constants.DIGEST, REMEDY


def test_the_statistics_are_those_that_were_fitted_on():
    assert probe() == pytest.approx(constants.PROBE, abs=0.02), REMEDY


@pytest.mark.parametrize("table", constants.TABLES.values(), ids=constants.TABLES)
def test_each_statistic_has_a_weight_for_each_parameter(table):
    assert list(table) == ["intercept", *Statistics._fields, "decision"]
    assert {len(table[name]) for name in Statistics._fields} == {len(Parameters._fields)}
