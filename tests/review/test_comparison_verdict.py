import json

import numpy as np
import pytest

from sklnoise.review.comparison.verdict import FoldResult, judge

BASELINE = np.array([0.70, 0.72, 0.68, 0.71, 0.69])
WOBBLE = np.array([-0.02, -0.01, 0.0, 0.01, 0.02])


def verdict(chance=0.5, **gains):
    scores = {"none": BASELINE} | {name: BASELINE + gain + WOBBLE for name, gain in gains.items()}
    results = {name: [FoldResult(s, chance, 0.1) for s in row] for name, row in scores.items()}
    return judge(results, {name: f"model {name}" for name in scores}, 0.25, 0.95)


def test_the_interval_is_the_corrected_t_interval():
    # Variance 0.00025, times 1/5 + 1/4; Student's t with 4 degrees of freedom is 2.7764 at 97.5%.
    option = verdict(a=0.05).options["a"]
    reach = 2.7764 * (0.00025 * 0.45) ** 0.5
    assert (option.score, option.gain) == pytest.approx((0.75, 0.05))
    assert (option.low, option.high) == pytest.approx((0.05 - reach, 0.05 + reach), abs=1e-6)


def test_more_cleaners_widen_each_interval():
    assert verdict(a=0.05, b=0.0).options["a"].low < verdict(a=0.05).options["a"].low


@pytest.mark.parametrize(
    ("gains", "recommendation", "conclusive"),
    [
        ({"a": 0.05, "b": 0.08}, "b", True),
        ({"a": 0.02, "b": -0.05}, "a", False),
        ({"a": 0.001}, "none", False),
        ({"a": -0.05}, "none", True),
    ],
)
def test_the_recommendation(gains, recommendation, conclusive):
    result = verdict(**gains)
    assert (result.recommendation, result.conclusive) == (recommendation, conclusive)
    assert result.estimator == f"model {recommendation}"


def test_no_cleaner_is_recommended_when_nothing_beats_chance():
    result = verdict(chance=0.75, a=0.05)
    assert (result.recommendation, result.conclusive) == ("none", False)
    assert "better than chance" in result.reason


def test_the_result_prints_and_converts_to_json():
    result = verdict(a=0.05)
    assert str(result).splitlines()[:3] == [
        "option    score     gain        95% interval  flagged",
        "none     0.7000",
        "a        0.7500  +0.0500  +0.0206 to +0.0794    10.0%",
    ]
    assert json.loads(json.dumps(result.to_dict()))["options"]["a"]["gain"] == pytest.approx(0.05)
