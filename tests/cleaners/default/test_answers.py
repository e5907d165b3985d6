import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime
from sklearn.linear_model import LogisticRegression

from sklnoise import CleanedClassifier, InputError, LabelCleaner
from sklnoise._noise.correction import Design
from sklnoise.cleaners.default import estimator
from tests.cleaner_cases import noisy_blobs


def ruled(seed=0, n=1200):
    """The class follows two columns, and a rule that looks at only one gave the labels."""
    X = np.random.default_rng(seed).normal(size=(n, 5))
    return X, (X[:, 0] > 0).astype(int), (X[:, 0] + X[:, 1] > 0).astype(int)


def scattered(seed, n=1000):
    rng = np.random.default_rng(seed)
    true = rng.integers(3, size=n)
    X = 2.2 * np.eye(3, 5)[true] + rng.normal(size=(n, 5))
    return X, np.where(rng.random(n) < 0.2, (true + rng.integers(1, 3, n)) % 3, true), true


def review(cleaner, X, y, said, rounds=4):
    answers = np.full(said.shape, None)
    cleaner.fit(X, y)
    for _ in range(rounds):
        rows = cleaner.to_review(25)
        answers[rows] = said[rows]
        cleaner.fit(X, y, reviewed=answers)
    return answers


def answers_at(rows, true):
    answers = np.full(true.shape, None)
    answers[rows] = true[rows]
    return answers


def test_answers_overturn_a_rule_that_the_features_explain(tmp_path):
    X, y, true = ruled()
    cleaner = LabelCleaner(memory=str(tmp_path))
    review(cleaner, X, y, true)
    assert (cleaner.labels_ != true).sum() < ((y != true).sum() - 100) / 2
    low, high = cleaner.noise_rate_interval_
    assert low < (y != true).mean() < high
    assert low < cleaner.noise_rate_ < high
    assert "list of corrections" not in cleaner.diagnosis_

    X, y, true = ruled(seed=1)
    assert (cleaner.check(X, y).labels != true).sum() < (y != true).sum() / 2


def test_slips_and_a_look_at_the_top_suspects_alone_still_beat_no_review(tmp_path):
    cleaner, left = LabelCleaner(memory=str(tmp_path)), []
    for X, y, true in map(scattered, range(4)):
        unreviewed, top = cleaner.fit(X, y).labels_, np.argsort(-cleaner.noise_score_)[:100]
        top_only = cleaner.fit(X, y, reviewed=answers_at(top, true)).labels_
        review(cleaner, X, y, np.where(np.arange(len(y)) % 20 == 0, (true + 1) % 3, true))
        left.append([(each != true).sum() for each in (unreviewed, top_only, cleaner.labels_)])
    unreviewed, top_only, with_slips = np.sum(left, axis=0)
    assert max(top_only, with_slips) < unreviewed


def test_answers_stand_and_are_not_asked_again():
    X, y, true = noisy_blobs()
    said = true.copy()
    said[1] = (true[1] + 1) % 3  # against everything that the features say
    cleaner = LabelCleaner().fit(X, y, reviewed=answers_at(np.arange(30), said))
    assert_array_equal(cleaner.labels_[:30], said[:30])
    assert_array_equal(cleaner.noise_score_[:30], (said != y)[:30])
    assert_array_equal(cleaner.label_proba_[:30], np.eye(3)[said[:30]])
    assert sorted(cleaner.to_review(1000)) == list(range(30, len(y)))


@pytest.mark.parametrize("action", ["drop", "weight"])
def test_a_corrected_row_is_relabelled_whatever_the_action(action):
    X, y, true = noisy_blobs()
    host = CleanedClassifier(LabelCleaner(action=action), LogisticRegression())
    assert host.fit(X, y, reviewed=answers_at(np.arange(len(y)), true)).cleaner_.noise_mask_.any()
    assert_allclose(host.estimator_.coef_, LogisticRegression().fit(X, true).coef_)


def test_the_same_seed_asks_the_same_rows_and_fewer_are_a_prefix():
    X, y, _ = scattered(0)
    one, other = LabelCleaner().fit(X, y), LabelCleaner().fit(X, y)
    assert_array_equal(one.to_review(40)[:10], other.to_review(10))
    assert 0 < one.expected_fixes(10) < one.expected_fixes(40) < one.expected_fixes()


def test_the_expected_errors_left_are_about_right(tmp_path):
    X, y, true = scattered(1, n=2000)
    review(cleaner := LabelCleaner(memory=str(tmp_path)), X, y, true)
    assert cleaner.expected_fixes() == pytest.approx((cleaner.labels_ != true).sum(), rel=0.4)


@pytest.mark.parametrize("container", [list, np.array, lambda y: pd.Series(y, dtype="category")])
def test_an_answer_may_be_a_label_that_y_never_had(container):
    rng = np.random.default_rng(0)
    codes = np.arange(600) % 3
    X, true = (
        5 * np.eye(3)[codes] + rng.normal(size=(600, 3)),
        np.array(["cat", "dog", "coyote"])[codes],
    )
    y = container(np.where(true == "coyote", "dog", true).tolist())
    cleaner = LabelCleaner()
    cleaned = cleaner.fit_resample(X, y, reviewed=answers_at(np.arange(60), true))[1]
    assert cleaner.classes_.tolist() == ["cat", "coyote", "dog"]
    assert type(cleaned) is type(y)
    assert (np.asarray(cleaned) != true).sum() < 10


def test_answers_are_read_however_they_are_spelt():
    X, y, true = noisy_blobs()
    names = np.array(["cat", "dog", "owl"])
    plain = answers_at(np.arange(40), names[true])
    typed = [" " if answer is None else f"{answer.upper()} " for answer in plain]
    scores = [
        LabelCleaner().fit(X, names[y], reviewed=each).noise_score_ for each in (plain, typed)
    ]
    assert_array_equal(*scores)


@pytest.mark.parametrize(("n_wrong", "n_right"), [(5, 0), (40, 0), (40, 2)])
def test_a_list_of_corrections_does_not_condemn_the_other_labels(n_wrong, n_right):
    X, _, true = ruled()
    X[:, 1] = 0  # the classes now overlap
    y = true ^ (np.random.default_rng(0).random(len(true)) < 0.1)
    rows = np.r_[np.flatnonzero(y != true)[:n_wrong], np.flatnonzero(y == true)[:n_right]]
    cleaner = LabelCleaner().fit(X, y, reviewed=answers_at(rows, true))
    assert (cleaner.labels_ != true).sum() <= (y != true).sum() - n_wrong
    assert cleaner.noise_rate_ < 0.2
    assert "list of corrections" in cleaner.diagnosis_


@pytest.mark.parametrize(("n_wrong", "n_right"), [(20, 8), (60, 20)])
def test_a_few_confirmations_do_not_make_a_list_of_corrections_a_sample(n_wrong, n_right):
    left = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(1500, 4))
        true = (2 * X[:, 0] > rng.logistic(size=1500)).astype(int)
        y = true ^ (rng.random(1500) < 0.08)
        rows = np.r_[np.flatnonzero(y != true)[:n_wrong], np.flatnonzero(y == true)[:n_right]]
        cleaner = LabelCleaner().fit(X, y, reviewed=answers_at(rows, true))
        left.append([(labels != true).sum() for labels in (cleaner.labels_, y)])
    after, given = np.sum(left, axis=0)
    assert after < given


@pytest.mark.parametrize("seed", range(4))
def test_the_cleaners_own_questions_are_a_complete_record_however_many_are_wrong(seed):
    X, y, true = ruled(seed)
    cleaner = LabelCleaner(random_state=seed)
    review(cleaner, X, y, true, rounds=3)
    assert "list of corrections" not in cleaner.diagnosis_


def test_top_suspects_that_are_all_wrong_are_a_complete_record():
    X, y, true = scattered(0)
    rows = np.argsort(-LabelCleaner().fit(X, y).noise_score_)[:10]
    assert (y != true)[rows].all()
    cleaner = LabelCleaner().fit(X, y, reviewed=answers_at(rows, true))
    assert "list of corrections" not in cleaner.diagnosis_


def test_trusted_classes_and_verified_rows_stay():
    X, y, true = ruled()
    verified = np.arange(len(y)) >= 600
    cleaner = LabelCleaner(trusted_classes=[1])
    cleaner.fit(X, y, verified=verified, reviewed=answers_at(np.flatnonzero(y == 0)[:100], true))
    assert cleaner.noise_mask_.sum() > 30
    assert not cleaner.noise_mask_[verified | (y == 1)].any()


@pytest.mark.parametrize("by", ["row", "cell"])
def test_answers_on_tags_remove_a_false_tag_that_the_features_explain(by):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(900, 6))
    true = (X[:, :4] > 0.3).astype(int)
    Y = true.copy()
    Y[:, 0] |= X[:, 4] > 0.3
    answers = answers_at(np.arange(100), true)
    if by == "cell":
        answers[:, 1:] = None
    cleaner = LabelCleaner(candidates=True).fit(X, Y, reviewed=answers)
    assert (cleaner.labels_ != true).sum() < (true != Y).sum() / 2
    assert (cleaner.labels_ <= Y).all()


def test_new_answers_do_not_refit_the_models(tmp_path, monkeypatch):
    X, y, true = noisy_blobs()
    cleaner = LabelCleaner(memory=str(tmp_path)).fit(X, y)
    monkeypatch.setattr(estimator.Knowledge, "estimators", property(lambda _: 1 / 0))
    assert cleaner.fit(X, y, reviewed=answers_at(np.arange(20), true)).labels_[0] == true[0]


@pytest.mark.parametrize(
    ("reviewed", "message"),
    [
        ([None] * 239, "reviewed has 239"),
        (pd.Series(np.nan, index=np.arange(240)[::-1]), "index of reviewed"),
        (["cat"] + [None] * 239, "Write the answers as y is written"),
        (np.zeros((240, 2)), "one label a row"),
    ],
)
def test_bad_answers_name_their_cause(reviewed, message):
    X, y, _ = noisy_blobs()
    with pytest.raises(InputError, match=message):
        LabelCleaner().fit(pd.DataFrame(X), y, reviewed=reviewed)


@pytest.mark.parametrize("exclusive", [True, False])
def test_the_design_gives_the_gradient_of_its_probabilities(exclusive):
    rng = np.random.default_rng(0)
    posterior, held_out = rng.dirichlet(np.ones(3), (2, 7))
    given, points = np.eye(3, dtype=np.float32)[rng.integers(3, size=7)], rng.normal(size=(7, 2))
    design = Design.of(exclusive, posterior, held_out, given, np.arange(3), points)
    weights, coefficients = rng.normal(0, 0.3, design.n_weights), rng.normal(size=(7, 3))
    gradient = design.transpose(design.jacobian(design.proba(weights), coefficients))
    numeric = approx_fprime(weights, lambda w: (design.proba(w) * coefficients).sum(), 1e-3)
    assert_allclose(gradient, numeric, atol=5e-3)
