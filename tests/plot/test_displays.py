import io
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier

from sklnoise import CPRC, LabelCleaner, make_pipeline, plot

TRUE = np.arange(100) % 2
X = np.random.default_rng(0).normal(9 * TRUE, size=(3, 100)).T
Y = np.array(["$1_-$", "_other"])[TRUE | (np.arange(100) % 20 == 0)]


@pytest.fixture(scope="module")
def cleaner():
    return CPRC().fit(X, Y)


@pytest.fixture
def ax():
    figure = Figure()
    yield figure.subplots()
    figure.savefig(io.BytesIO(), format="svg")  # labels that matplotlib cannot typeset fail here


def test_scores(cleaner, ax):
    plot.NoiseScoreDisplay.from_estimator(cleaner, ax=ax)
    assert [sum(bar.get_height() for bar in bars) for bars in ax.containers] == [95, 5]


def test_matrix_counted_or_estimated(cleaner, ax):
    plot.NoiseMatrixDisplay.from_estimator(cleaner, Y, ax=ax)
    assert_allclose(ax.images[0].get_array(), [[0.9, 0.1], [0, 1]])
    default = LabelCleaner().fit(X, Y)
    display = plot.NoiseMatrixDisplay.from_estimator(default, ax=ax)
    assert_array_equal(display.transition_matrix, default.transition_matrix_)
    with pytest.raises(ValueError, match="Pass the y"):
        plot.NoiseMatrixDisplay.from_estimator(CPRC(safeguards=False).fit(X, Y), ax=ax)


def test_map_of_a_raw_frame(cleaner, ax):
    frame = pd.DataFrame(X).astype(str)
    display = plot.SuspectMapDisplay.from_estimator(cleaner, frame, Y, ax=ax)
    assert_array_equal(ax.collections[-1].get_offsets(), display.points[::20])
    assert abs(np.corrcoef(display.points[:, 0], TRUE)[0, 1]) > 0.95
    assert len(ax.get_legend().get_texts()) == 3


def test_curve(cleaner, ax):
    plot.InconsistencyCurveDisplay.from_estimator(cleaner, ax=ax)
    distances, inconsistency = ax.lines[0].get_data()
    assert_array_equal(inconsistency, cleaner.curve_(distances))
    with pytest.raises(NotFittedError, match="fitted CPRC"):
        plot.InconsistencyCurveDisplay.from_estimator(LabelCleaner(), ax=ax)


def test_grid(ax):
    grid = {"cprc__alpha2": [0.9, 0.6], "cprc__beta2": [0.5, 0.7, 1.0]}
    search = GridSearchCV(make_pipeline(CPRC(), KNeighborsClassifier(1)), grid, cv=2).fit(X, Y)
    scores = search.cv_results_["mean_test_score"].reshape(2, 3)[::-1]
    assert_array_equal(plot.ThresholdGridDisplay.from_search(search, ax=ax).scores, scores)
    line = plot.ThresholdGridDisplay.from_search(search, "cprc__beta2", ax=ax)
    assert_array_equal(line.scores, scores.max(axis=0))
    with pytest.raises(ValueError, match="one or two of"):
        plot.ThresholdGridDisplay.from_search(search, "beta2", ax=ax)


def test_without_matplotlib_the_error_has_the_install_line(cleaner, monkeypatch):
    for module in ("matplotlib", "matplotlib.pyplot"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=r"sklnoise\[plot\]"):
        plot.NoiseScoreDisplay.from_estimator(cleaner)
