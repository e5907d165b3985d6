import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from sklnoise import CleanedClassifier, CleanedRegressor, LabelCleaner
from sklnoise.review.comparison import compare_cleaning
from tests.compose.doubles import Oracle

RNG = np.random.default_rng(0)
TRUE = np.arange(300) % 2
GIVEN = TRUE ^ (RNG.random(300) < 0.25)
X = np.column_stack([TRUE, np.arange(300) / 1000])  # the oracle's column, then the row's number
TREE = DecisionTreeClassifier(random_state=0)


def compare(estimator=TREE, X=X, y=GIVEN, **options):
    return compare_cleaning(estimator, X, y, **{"cleaners": Oracle(), "random_state": 0} | options)


def rows_of(X):
    return np.rint(X[:, 1] * 1000).astype(int)


@pytest.fixture
def cleaner_fits(monkeypatch):
    """The rows and the parameters of each fit of a cleaner."""
    fits, original = [], Oracle.fit

    def fit(self, X, y, groups=None, sample_weight=None, verified=None):
        original(self, X, y, groups, sample_weight, verified)
        fits.append((rows_of(X), self.seen_))
        return self

    monkeypatch.setattr(Oracle, "fit", fit)
    return fits


def test_a_cleaner_that_helps_is_recommended():
    result = compare()
    assert list(result.options) == ["none", "Oracle"]
    assert (result.recommendation, result.conclusive) == ("Oracle", True)
    assert result.options["Oracle"].score == pytest.approx(np.mean(GIVEN == TRUE))
    assert result.options["Oracle"].flagged == pytest.approx(np.mean(GIVEN != TRUE))
    assert_array_equal(result.estimator.fit(X, GIVEN).predict(X), TRUE)


def test_a_cleaner_that_changes_nothing_gains_exactly_nothing_even_with_a_random_model():
    result = compare(ExtraTreeClassifier(), X=np.c_[GIVEN, RNG.normal(size=(300, 20))])
    option = result.options["Oracle"]
    assert (option.gain, option.low, option.high) == (0, 0, 0)
    assert (result.recommendation, result.conclusive) == ("none", True)


def test_random_labels_get_no_recommendation():
    y = np.random.default_rng(1).integers(2, size=300)
    assert compare(y=y).recommendation == "none"


@pytest.mark.parametrize("scoring", ["accuracy", "neg_log_loss", "roc_auc"])
def test_fold_scores_are_those_of_cross_val_score(scoring):
    model, cv = LogisticRegression(), KFold(4)
    options = compare(model, cv=cv, scoring=scoring).options
    for name, each in (("none", model), ("Oracle", CleanedClassifier(Oracle(), model))):
        expected = cross_val_score(each, X, GIVEN, cv=cv, scoring=scoring)
        assert_allclose(options[name].fold_scores, expected)


@pytest.mark.parametrize("routing", [False, True])
def test_cleaners_get_only_training_rows_with_their_own_parameters(cleaner_fits, routing):
    groups, weights, verified = np.arange(300) // 5, np.arange(300.0), GIVEN == TRUE
    model = make_pipeline(StandardScaler(), LogisticRegression())
    with sklearn.config_context(enable_metadata_routing=routing):
        compare(model, groups=groups, sample_weight=list(weights), verified=verified)
    assert len(cleaner_fits) == 10
    for rows, seen in cleaner_fits:
        assert 200 < len(rows) < 280
        assert set(np.bincount(groups[rows])) == {0, 5}
        assert_array_equal(seen["groups"], groups[rows])
        assert_array_equal(seen["sample_weight"], rows)
        assert_array_equal(seen["verified"], verified[rows])


def test_a_row_with_a_blank_group_is_a_group_of_its_own(cleaner_fits):
    compare(groups=[None if row < 200 else f"shop {row // 5}" for row in range(300)], n_repeats=1)
    for rows, _ in cleaner_fits:
        assert 100 < np.sum(rows < 200) < 200
        assert set(np.bincount(rows[rows >= 200] // 5)) == {0, 5}


def test_time_trains_on_the_past(cleaner_fits):
    compare(time=-np.arange(300))
    assert [(rows.min(), rows.max()) for rows, _ in cleaner_fits] == [
        (first, 299) for first in (250, 200, 150, 100, 50)
    ]


def test_weights_count_in_the_score():
    assert compare(sample_weight=GIVEN == TRUE).options["Oracle"].score == 1


@pytest.mark.parametrize(
    "truth", [{"verified": (GIVEN == TRUE) & (X[:, 1] < 0.1)}, {"test_set": (X[:40], TRUE[:40])}]
)
def test_only_right_labels_are_scored_when_there_are_some(truth):
    options = compare(**truth).options
    assert options["Oracle"].score == 1
    assert options["none"].score < 0.9


@pytest.mark.parametrize(("n_answers", "score"), [(60, 1), (20, np.mean((GIVEN == TRUE)[20:]))])
def test_answers_are_scored_alone_if_there_are_enough(n_answers, score):
    option = compare(reviewed=np.where(np.arange(300) < n_answers, TRUE, None)).options["Oracle"]
    assert option.score == pytest.approx(score if score == 1 else (20 + 280 * score) / 300)


def test_a_cleaner_learns_from_its_training_rows_answers_and_no_cleaning_gets_them_too(monkeypatch):
    seen, original = [], Oracle.fit

    def fit(self, X, y, reviewed=None, sources=None):
        seen.append((rows_of(X), y, reviewed, sources))
        return original(self, X, y)

    monkeypatch.setattr(Oracle, "fit", fit)
    result = compare(reviewed=TRUE, sources=np.arange(300) % 7, n_repeats=1)
    assert result.options["none"].score == 1
    assert [len(rows) for rows, *_ in seen] == [240] * 5
    for rows, *facts in seen:
        assert_array_equal(facts, [GIVEN[rows], TRUE[rows], rows % 7])


def test_by_default_relabelling_and_soft_targets_share_the_cleaners_work(monkeypatch):
    fits, original = [], GaussianNB.fit
    monkeypatch.setattr(GaussianNB, "fit", lambda *args: fits.append(1) or original(*args))
    result = compare(cleaners=None, cv=2, n_repeats=1)
    assert list(result.options) == ["none", "LabelCleaner", "LabelCleaner soft"]
    assert result.options["LabelCleaner soft"].gain > 0.05
    assert result.estimator.cleaner.memory is None

    counts = []
    for actions in (["soft"], ["soft", "relabel", "drop"]):
        cleaners = [LabelCleaner(action=action, estimator=GaussianNB()) for action in actions]
        compare(cleaners=cleaners, cv=2, n_repeats=1)
        counts.append(len(fits) - sum(counts))
    assert counts[0] == counts[1] > 0


def test_a_regressor_is_scored_by_its_absolute_error():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 2))
    y = (20 + 3 * X[:, 0] + rng.normal(size=300)) * np.where(np.arange(300) % 15, 1, 100)
    result = compare_cleaning(Ridge(), X, y, cv=KFold(3))
    assert (result.recommendation, type(result.estimator)) == (
        "RegressionCleaner",
        CleanedRegressor,
    )
    expected = cross_val_score(Ridge(), X, y, cv=KFold(3), scoring="neg_mean_absolute_error")
    assert_allclose(result.options["none"].fold_scores, expected)


def test_the_result_depends_on_neither_containers_nor_n_jobs():
    expected = compare().to_dict()
    names = np.array(["no", "yes"])[GIVEN]
    frame = pd.DataFrame(X, columns=["a", "b"], index=np.arange(300)[::-1])
    assert compare(X=frame, y=pd.Series(names, dtype="category")).to_dict() == expected
    assert compare(X=pl.from_pandas(frame), y=pl.Series(names)).to_dict() == expected
    with joblib.parallel_config("threading"):
        assert compare(X=X.tolist(), y=names.tolist(), n_jobs=2).to_dict() == expected


def test_a_matrix_of_tags_is_scored_by_f1():
    result = compare(KNeighborsClassifier(1), y=np.column_stack([GIVEN, 1 - GIVEN]))
    assert result.recommendation == "Oracle"
    assert result.options["Oracle"].score == pytest.approx(np.mean(GIVEN == TRUE))


def test_cleaners_are_named_after_what_tells_them_apart():
    listed = compare(cleaners=[Oracle(), Oracle("drop"), None], n_repeats=1)
    assert list(listed.options) == ["none", "Oracle()", "Oracle(action='drop')"]
    assert list(compare(cleaners={"mine": Oracle()}, n_repeats=1).options) == ["none", "mine"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cleaners": []}, "at least one cleaner"),
        ({"cleaners": {"none": Oracle()}}, "always included"),
        ({"confidence": 95}, "confidence"),
        ({"cv": 1}, "cv == 1"),
        ({"n_repeats": 0}, "n_repeats"),
        ({"scoring": ["accuracy", "f1"]}, "one scorer"),
        ({"scoring": lambda *_: np.nan}, "returned nan"),
        ({"y": GIVEN[1:]}, "inconsistent"),
        ({"y": X[:, 1]}, "continuous"),
        ({"verified": np.arange(300)}, "True or False"),
        ({"verified": np.arange(300) == 0}, "verify more rows"),
        ({"verified": GIVEN, "test_set": (X, TRUE)}, "not both"),
        ({"reviewed": GIVEN[1:]}, "reviewed"),
        ({"estimator": KNeighborsClassifier(metric="precomputed")}, "needs features"),
    ],
)
def test_bad_arguments_name_the_cause(options, message):
    with pytest.raises(ValueError, match=message):
        compare(**options)
