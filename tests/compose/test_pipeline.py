import imblearn.pipeline
import numpy as np
import pytest
from imblearn.over_sampling import RandomOverSampler
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import pipeline as stock
from sklearn.cluster import KMeans
from sklearn.exceptions import NotFittedError
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from sklnoise import Pipeline, make_pipeline
from tests.compose.doubles import KEPT_ROWS, Doubler, Oracle, Recorder, TaskLog, table

X, GIVEN, TRUE = table()
ROWS = np.arange(10)


def sandwich(action="drop", **options):
    steps = [("a", Doubler()), ("clean", Oracle(action)), ("b", Doubler()), ("model", Recorder())]
    return Pipeline(steps, **options)


def test_steps_before_the_cleaner_see_every_row_and_steps_after_it_the_rest():
    pipe = sandwich().fit(X, GIVEN, a__extra=ROWS, b__extra=ROWS, model__extra=ROWS)
    assert_array_equal(pipe["a"].extra_, ROWS)
    assert_array_equal(pipe["a"].y_, GIVEN)
    assert_array_equal(pipe["b"].extra_, KEPT_ROWS)
    assert_array_equal(pipe["b"].y_, GIVEN[KEPT_ROWS])
    assert_array_equal(pipe["model"].extra_, KEPT_ROWS)
    assert_array_equal(pipe["model"].X_, 4 * X[KEPT_ROWS])


@pytest.mark.usefixtures("routing")
def test_routed_metadata_is_cut_for_transformers_too():
    pipe = sandwich()
    pipe["a"].set_fit_request(extra=True)
    pipe["b"].set_fit_request(extra="rows")
    pipe["model"].set_fit_request(extra=True)
    pipe.fit(X, GIVEN, extra=ROWS, rows=ROWS)
    assert_array_equal(pipe["a"].extra_, ROWS)
    assert_array_equal(pipe["b"].extra_, KEPT_ROWS)
    assert_array_equal(pipe["model"].extra_, KEPT_ROWS)


@pytest.mark.usefixtures("routing")
def test_routed_metadata_reaches_a_model_inside_a_transformer():
    inner = LogisticRegression().set_fit_request(sample_weight="cost")
    pipe = make_pipeline(Oracle("drop"), SelectFromModel(inner), Recorder())
    pipe.fit(X, GIVEN, cost=ROWS)
    expected = LogisticRegression().fit(X[KEPT_ROWS], GIVEN[KEPT_ROWS], sample_weight=KEPT_ROWS)
    assert_allclose(pipe[1].estimator_.coef_, expected.coef_)


@pytest.mark.usefixtures("routing")
def test_transform_input_is_transformed_once_and_never_cut():
    pipe = sandwich(transform_input=["extra"])
    pipe["b"].set_fit_request(extra="held_out")
    pipe["model"].set_fit_request(extra="held_out")
    pipe.fit(X, GIVEN, held_out=(X, X[:2]))
    assert_array_equal(pipe["b"].extra_[0], 2 * X)
    assert_array_equal(pipe["model"].extra_[0], 4 * X)
    assert_array_equal(pipe["model"].extra_[1], 4 * X[:2])


def test_a_validation_set_is_transformed_as_scikit_learn_would_by_default():
    class Validated(Recorder):
        def fit(self, X, y, X_val=None):
            self.X_val_ = X_val
            return self

    ours = make_pipeline(Doubler(), Oracle(), Validated()).fit(X, GIVEN, validated__X_val=X)
    theirs = stock.make_pipeline(Doubler(), Validated()).fit(X, GIVEN, validated__X_val=X)
    assert_array_equal(ours[-1].X_val_, theirs[-1].X_val_)


def test_weights_of_one_cleaner_follow_the_rows_through_the_next_steps():
    steps = Oracle("weight"), RandomOverSampler(random_state=0), Doubler(), Recorder()
    model = make_pipeline(*steps).fit(X, GIVEN)[-1]
    rows = (model.X_[:, 1] // 2).astype(int)
    assert len(rows) == 12
    assert_allclose(model.sample_weight_, np.where(GIVEN == TRUE, 1, 0.25)[rows])


def test_every_prediction_method_skips_the_cleaner():
    """This guards the override of scikit-learn's private `_iter`."""
    pipe = make_pipeline(StandardScaler(), Oracle(), LogisticRegression()).fit(X, GIVEN)
    expected = stock.make_pipeline(StandardScaler(), LogisticRegression()).fit(X, TRUE)
    for method in ("predict", "predict_proba", "predict_log_proba", "decision_function"):
        assert_allclose(getattr(pipe, method)(X), getattr(expected, method)(X))
    assert pipe.score(X, GIVEN) == pytest.approx(0.7)


def test_the_steps_before_the_model_still_transform():
    pipe = make_pipeline(StandardScaler(), Oracle("drop"), Recorder())
    with pytest.raises(NotFittedError):
        pipe[:-1].transform(X)
    head = pipe.fit(X, GIVEN)[:-1]
    assert_allclose(head.transform(X), StandardScaler().fit_transform(X))
    assert_allclose(head.inverse_transform(head.transform(X)), X, atol=1e-12)
    assert list(head.get_feature_names_out(["u", "v"])) == ["u", "v"]


@pytest.mark.parametrize("end", [[], ["passthrough"]])
def test_fit_resample_returns_the_transformed_and_cleaned_table(end):
    X_clean, y_clean = make_pipeline(Doubler(), Oracle("drop"), *end).fit_resample(X, GIVEN)
    assert_array_equal(X_clean, 2 * X[KEPT_ROWS])
    assert_array_equal(y_clean, TRUE[KEPT_ROWS])
    with pytest.raises(ValueError, match="cannot return weights"):
        make_pipeline(Doubler(), Oracle("weight"), *end).fit_resample(X, GIVEN)
    assert not hasattr(sandwich(), "fit_resample")


@pytest.mark.parametrize("off", ["passthrough", None])
def test_a_cleaner_or_a_transformer_can_be_switched_off(off):
    assert_array_equal(sandwich().set_params(clean=off).fit(X, GIVEN)["model"].y_, GIVEN)
    assert_array_equal(sandwich("relabel").set_params(a=off).fit(X, GIVEN)["model"].X_, 2 * X)


@pytest.mark.parametrize("outer", [stock.make_pipeline, make_pipeline])
@pytest.mark.parametrize("inner", [(Oracle(), Doubler()), (Doubler(), Oracle())])
def test_an_outer_pipeline_never_skips_the_cleaning_silently(outer, inner):
    with pytest.raises(TypeError, match=r"cannot act as a transformer|separate steps"):
        outer(make_pipeline(*inner), Recorder()).fit(X, GIVEN)


def test_fit_predict_is_refused_only_with_a_cleaner():
    assert len(make_pipeline(Doubler(), KMeans(2)).fit_predict(X)) == 10
    with pytest.raises(TypeError, match="Call fit, then predict"):
        make_pipeline(Oracle("drop"), KMeans(2)).fit_predict(X, GIVEN)


def test_the_stock_pipeline_refuses_a_cleaner_and_imbalanced_learns_runs_it():
    with pytest.raises(TypeError, match="All intermediate steps should be transformers"):
        stock.make_pipeline(Oracle(), Recorder()).fit(X, GIVEN)
    pipe = imblearn.pipeline.make_pipeline(Doubler(), Oracle(), Recorder()).fit(X, GIVEN)
    assert_array_equal(pipe[-1].y_, TRUE)
    assert_array_equal(pipe.predict(X), TRUE)


@pytest.mark.parametrize("key", ["sample_weight", "typo__sample_weight"])
def test_a_fit_parameter_must_name_its_step(key):
    with pytest.raises(ValueError, match="as in model__sample_weight"):
        sandwich().fit(X, GIVEN, **{key: ROWS})


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([("a", Oracle()), ("a", Recorder())], "not unique"),
        ([("a", Oracle), ("b", Recorder())], "instance"),
        ([("a", Oracle()), ("b", Recorder()), ("c", Recorder())], "should be transformers"),
        ([("a", Oracle()), ("b", "typo")], "Last step"),
        ([], "empty"),
    ],
)
def test_malformed_steps_get_scikit_learns_errors(steps, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Pipeline(steps).fit(X, GIVEN)


def test_a_cache_hit_still_cleans_and_fits_nothing_before_the_model(tmp_path, monkeypatch):
    sandwich(memory=str(tmp_path)).fit(X, GIVEN)
    monkeypatch.setattr(Oracle, "_clean", None)
    monkeypatch.setattr(Doubler, "transform", None)
    pipe = sandwich(memory=str(tmp_path)).fit(X, GIVEN, model__extra=ROWS)
    assert_array_equal(pipe["model"].X_, 4 * X[KEPT_ROWS])
    assert_array_equal(pipe["model"].extra_, KEPT_ROWS)
    assert pipe["clean"].noise_mask_.sum() == 3


def test_verbose_names_every_step(capsys):
    sandwich(verbose=True).fit(X, GIVEN)
    lines = [line.split(", total")[0] for line in capsys.readouterr().out.splitlines()]
    names = ["a", "clean", "b", "model"]
    assert lines == [f"[Pipeline] (step {i} of 4) Processing {n}" for i, n in enumerate(names, 1)]


@pytest.mark.filterwarnings("ignore:.*Oracle (because the latter )?does not support callbacks")
def test_callbacks_reach_the_steps_on_both_sides():
    log = TaskLog()
    pipe = make_pipeline(StandardScaler(), Oracle(), LogisticRegression()).set_callbacks(log)
    pipe.fit(X, GIVEN)
    first, *tasks, last = log.events
    assert (first, last) == ("setup", "teardown")
    begun, ended = ([name for when, name in tasks if when == w] for w in ("begin", "end"))
    assert sorted(begun) == sorted(ended)
    assert set(begun) == {"Pipeline", "StandardScaler", "LogisticRegression"}
