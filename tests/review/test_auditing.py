import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from sklnoise import CPRC, LabelCleaner, audit
from sklnoise.noise import flip_uniform
from sklnoise.review import ClassNoise, Conflict, Confusion
from tests.cleaners.regression.cases import weights
from tests.review.doubles import TagVoter

N = 150
NAMES = np.array(["cat", "dog", "owl"])
TRUE = np.arange(N) % 3
WRONG = {0: "dog", 3: "dog", 6: "dog", 9: "dog", 1: "owl", 4: "owl", 2: "cat", 5: "dog"}
POINTS = np.random.default_rng(0).normal(10 * TRUE, size=(2, N)).T


@pytest.fixture
def frame():
    kinds = [WRONG.get(row, str(NAMES[code])) for row, code in enumerate(TRUE)]
    index = [f"r{row}" for row in range(N)]
    return pd.DataFrame({"a": POINTS[:, 0], "kind": kinds, "b": POINTS[:, 1]}, index=index)


def test_the_planted_errors_are_the_suspects(frame):
    before = frame.copy()
    report = audit(frame, target="kind", cleaner=CPRC())
    found = {suspect.row: (suspect.given, suspect.suggested) for suspect in report.suspects}
    assert found == {f"r{row}": (given, NAMES[TRUE[row]]) for row, given in WRONG.items()}
    scores = [suspect.probability for suspect in report.suspects]
    assert scores == sorted(scores, reverse=True)
    assert report.confusions[:2] == [Confusion("dog", "cat", 4), Confusion("owl", "dog", 2)]
    assert report.classes[0] == ClassNoise("dog", rows=53, flagged=5, gained=2)
    assert report.conclusive
    assert str(report).startswith("8 of 150 labels flagged (5.3%).")
    assert json.loads(json.dumps(report.to_dict()))["n_flagged"] == 8
    pd.testing.assert_frame_equal(frame, before)


def test_scores_that_only_rank_are_not_called_probabilities(frame):
    report = audit(frame, target="kind", cleaner=CPRC(safeguards=False))
    assert (report.n_flagged, report.conclusive, report.estimate.rate) == (8, None, None)
    assert "not probabilities" in report.verdict


def test_it_agrees_with_the_cleaner(frame):
    frame.loc["r20", "a"] = np.nan
    for cleaner in (LabelCleaner(), CPRC()):
        report = audit(frame, target="kind", cleaner=cleaner)
        assert not hasattr(cleaner, "labels_")
        cleaner.fit(frame[["a", "b"]], frame["kind"])
        assert_array_equal(report.noise_score, cleaner.noise_score_)


def test_similar_rows_are_the_nearest_unflagged_with_the_suggested_label(frame):
    for suspect in audit(frame[["a", "kind"]], target="kind", cleaner=CPRC()).suspects:
        witnesses = frame[frame["kind"] == suspect.suggested].drop(
            [f"r{row}" for row in WRONG], errors="ignore"
        )
        distances = (witnesses["a"] - frame.loc[suspect.row, "a"]).abs()
        assert suspect.similar == tuple(distances.nsmallest(3).index)


def test_plain_errors_get_a_confident_verdict():
    true = np.arange(600) % 3
    X = np.random.default_rng(0).normal(10 * true, size=(2, 600)).T
    given = flip_uniform(true, 0.1, random_state=0)
    report = audit(X, given)
    assert report.verdict.startswith("Spot-check the suspects")
    assert (report.noise_mask != (given != true)).sum() <= 3


def test_a_chance_outcome_earns_no_trust():
    rng = np.random.default_rng(1)
    plan = rng.choice(["basic", "plus"], 1000)
    renews = rng.random(1000) < np.where(plan == "plus", 0.93, 0.05)
    verdict = audit(pd.DataFrame({"plan": plan, "age": rng.normal(size=1000)}), renews).verdict
    assert verdict.startswith("Cannot tell") or "unless the label is partly chance" in verdict
    assert "trusted" not in verdict


def test_labels_with_no_signal_get_an_honest_verdict():
    report = audit(POINTS, np.random.default_rng(0).integers(2, size=N))
    assert report.verdict.startswith("Cannot tell")
    assert "sklnoise review in.csv --target y --sheet" in report.next_step("in.csv --target y")[1]
    assert report.n_flagged <= 1
    assert len(report.ranked(10)) == 10


@pytest.mark.parametrize("cleaner", [LabelCleaner(), CPRC()])
def test_the_ranking_goes_on_past_the_flagged(frame, cleaner):
    report = audit(frame, target="kind", cleaner=cleaner)
    ranked = report.ranked(1000)
    assert [suspect.flagged for suspect in ranked] == [at < report.n_flagged for at in range(N)]
    assert {suspect.position for suspect in ranked[:8]} == set(WRONG)
    assert all(suspect.suggested != suspect.given for suspect in ranked)


def test_frames_come_back_in_the_callers_library(frame):
    suspects = audit(frame, target="kind", cleaner=CPRC()).to_frame()
    assert frame.loc[suspects.index, "kind"].tolist() == suspects["given"].tolist()
    in_polars = audit(pl.from_pandas(frame), target="kind", cleaner=CPRC()).to_frame()
    assert isinstance(in_polars, pl.DataFrame)
    assert [f"r{row}" for row in in_polars["row"]] == suspects["row"].tolist()
    assert audit(POINTS, TRUE, cleaner=CPRC()).to_frame().shape == (0, 6)


@pytest.mark.parametrize("container", [np.array, sparse.csr_array, np.ndarray.tolist, pd.DataFrame])
@pytest.mark.parametrize(
    "labels",
    [np.array, list, pl.Series, lambda y: pd.Series(y, dtype="category"), lambda y: y[:, None]],
)
def test_x_and_y_keep_their_own_values(container, labels):
    y = TRUE * 5 - 1
    y[0] = 9
    report = audit(container(POINTS + 5), labels(y), cleaner=CPRC())
    assert [suspect[:4] for suspect in report.suspects] == [(0, None, 9, -1)]
    assert "<td>9</td>" in report.to_html()


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA])
def test_any_kind_of_gap_is_a_blank_label(gap):
    assert audit(POINTS, [gap, *TRUE[1:]], cleaner=CPRC()).n_blank == 1


def test_blank_labels_spellings_twins_and_useless_columns(frame):
    frame.loc[["r20", "r21"], "kind"] = None, " "
    frame.loc["r30", "kind"] = "Cat "
    frame.loc["r3", ["a", "b"]] = frame.loc["r33", ["a", "b"]]
    frame = frame.assign(id=range(N), copy=frame["kind"].str.upper())
    report = audit(frame, target="kind", cleaner=CPRC())
    assert (report.n_rows, report.n_blank, report.n_flagged) == (N, 2, 8)
    assert_array_equal(np.flatnonzero(np.isnan(report.noise_score)), [20, 21])
    assert report.spellings == {"cat": {"cat": 45, "Cat ": 1}}
    assert report.conflicts == [Conflict(("r3", "r33"), ("dog", "cat"))]
    assert report.ignored_columns == {"id": "identifier", "copy": "copy of the label"}


@pytest.mark.parametrize(
    "container", [np.array, sparse.csr_array, lambda X: pl.DataFrame({"embedding": X})]
)
def test_twins_in_a_matrix(container):
    X = POINTS.copy()
    X[[7, 9]] = X[4]
    report = audit(container(X), TRUE, cleaner=CPRC())
    assert report.conflicts == [Conflict((4, 7, 9), (1, 1, 0))]


@pytest.mark.parametrize("cleaner", [LabelCleaner(), CPRC()])
def test_verified_rows_are_no_suspects(frame, cleaner):
    report = audit(frame, target="kind", cleaner=cleaner, verified=np.arange(N) == 3)
    assert "r3" not in [suspect.row for suspect in report.ranked(N)]
    assert report.noise_mask[0]
    assert not report.noise_mask[3]


def test_the_rows_to_review_are_the_cleaners(frame):
    frame.loc["r20", "kind"] = None
    report = audit(frame, target="kind")
    asked = report.to_review(30)
    assert [suspect.position for suspect in asked] == report.cleaner.to_review(30).tolist()
    assert all(frame.loc[each.row, "kind"] == each.given != each.suggested for each in asked)


def test_after_a_review_the_report_describes_the_table_as_it_now_is(frame):
    frame.loc["r3", ["a", "b"]] = frame.loc["r33", ["a", "b"]]
    assert audit(frame, target="kind").conflicts
    answers = pd.Series({"r3": "cat", "r0": "cat", "r10": "dog"}).reindex(frame.index)
    report = audit(frame, target="kind", reviewed=answers)
    assert not report.conflicts
    assert {each.label: each.rows for each in report.classes} == dict(
        answers.fillna(frame["kind"]).value_counts()
    )
    assert (report.estimate.n_reviewed, report.estimate.n_corrected) == (3, 2)
    assert report.estimate.n_left == pytest.approx(report.cleaner.expected_fixes())
    assert report.verdict.count("The review found 2 wrong among 3 labels") == 1
    low, high = report.cleaner.noise_rate_interval_
    for text in (report.verdict, report.to_html()):
        assert f"90% interval: {low:.1%} to {high:.1%}" in text
    assert {"r0", "r3", "r10"}.isdisjoint(suspect.row for suspect in report.to_review(N))
    assert "only errors that the features can reveal" not in report.to_html()


def test_the_advice_turns_to_cleaning_once_answers_stop_paying(frame):
    answers = np.where(np.arange(N) < 100, NAMES[TRUE], None)
    step = audit(frame, target="kind", reviewed=answers).next_step("'my pets.xlsx' --target kind")
    assert step[1] == (
        "sklnoise clean 'my pets.xlsx' --target kind --reviewed review.csv "
        "-o 'my pets.cleaned.xlsx'"
    )


def test_columns_of_answers_and_sources_are_no_features(frame):
    frame = frame.assign(checked=["cat", *[None] * (N - 1)], branch=np.arange(N) % 2)
    report = audit(frame, target="kind", reviewed="checked", sources="branch", noise_rate=0.05)
    assert_array_equal(report.evidence.matrix, POINTS)
    assert (report.estimate.n_corrected, report.cleaner.noise_rate) == (1, 0.05)
    assert {source.name for source in report.cleaner.sources_} == {0, 1}


def test_groups_and_ignored_columns_are_no_features(frame):
    groups = np.arange(N) // 2
    named = audit(frame.assign(g=groups, z=TRUE), target="kind", groups="g", ignore="z")
    expected = LabelCleaner().fit(POINTS, frame["kind"], groups=groups)
    assert_array_equal(named.noise_mask, expected.noise_mask_)
    assert_array_equal(named.evidence.matrix, POINTS)


def test_a_batch_is_judged_by_a_reference_in_any_form(frame):
    known = frame[30:].assign(branch=np.arange(120) % 7, note=1.5)
    X, y, batch = known[["a", "b"]], known["kind"], frame[:10][["kind", "b", "a"]]
    fitted = LabelCleaner().fit(X, y)
    expected = fitted.check(batch[["a", "b"]], batch["kind"]).noise_score
    for reference in (known, (known.drop(columns="kind"), y)):
        report = audit(batch, target="kind", reference=reference, ignore=["note", "branch"])
        assert_array_equal(report.noise_score, expected)
    report = audit(batch, target="kind", reference=fitted)
    assert {suspect.position for suspect in report.suspects} == set(WRONG)
    assert report.to_dict()["method"] == "LabelCleaner"
    assert "with LabelCleaner" in report.to_html()


def test_a_changed_column_comes_before_any_word_on_the_labels(frame):
    report = audit(frame.assign(a=frame["a"] * 1000), target="kind", reference=frame)
    assert report.verdict.startswith("Cannot tell how many labels are wrong, since the column 'a'")
    assert report.next_step()[0].startswith("Check the column 'a'")


def test_numbers_are_audited_as_numbers():
    X, true = weights()
    given = np.where(np.arange(len(true)) == 5, 10 * true, true)
    report = audit(X, given)
    worst = report.to_dict()["suspects"][0]
    assert (report.to_dict()["kind"], worst["row"], worst["suggested"]) == ("numbers", 5, true[5])
    assert worst["remark"].startswith("10 times too large")
    assert "read as numbers" in str(report)
    page, [case] = report.to_html(), report.explain(report.ranked(1))
    assert worst["remark"] in page
    assert f"{true[case.like_given[0]]}<small>similar row {case.like_given[0]}<" in page


def test_tags_are_judged_cell_by_cell():
    tags = np.column_stack([TRUE == 0, TRUE >= 1, TRUE == 2]).astype(int)
    wrong = [(row, row // 3 % 3) for row in range(0, 60, 4)]
    for cell in wrong:
        tags[cell] ^= 1
    frame = pd.DataFrame(np.c_[POINTS, tags], columns=["a", "b", *NAMES])
    report = audit(frame, target=list(NAMES), cleaner=TagVoter())
    assert {suspect[:3] for suspect in report.suspects} == {
        (row, NAMES[tag], "present" if tags[row, tag] else "absent") for row, tag in wrong
    }
    delimited = frame[["a", "b"]].assign(tags=[";".join(NAMES[row > 0]) for row in tags])
    assert (
        audit(delimited, target="tags", tag_separator=";", cleaner=TagVoter()).suspects
        == report.suspects
    )
    lists = [NAMES[row > 0].tolist() for row in tags]
    assert audit(POINTS, lists, cleaner=TagVoter()).suspects == report.suspects
    by_default = audit(POINTS, sparse.csr_array(tags))
    assert_array_equal(by_default.noise_score, LabelCleaner().fit(POINTS, tags).noise_score_)
    assert "<button>Tag</button>" in report.to_html()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"target": "kind", "groups": "kind"}, "groups must name another column"),
        ({"target": "knid"}, "no column 'knid'. The nearest names are: 'kind'"),
        ({}, "Say where the labels are"),
        ({"target": "a", "cleaner": CPRC()}, "continuous"),
        ({"target": "kind", "noise_rate": 10}, "noise_rate"),
        ({"target": "a", "noise_rate": 0.1}, "cannot use noise_rate"),
        ({"target": "kind", "reference": LabelCleaner()}, "a fitted LabelCleaner"),
        ({"target": "kind", "reference": POINTS}, "where the reference's labels are"),
        ({"target": "kind", "reference": (POINTS, TRUE), "ignore": "c"}, "no column 'c'"),
        ({"y": TRUE[:-1]}, "inconsistent numbers"),
        ({"target": "kind", "verified": [3, 4]}, "True or False"),
        ({"target": "kind", "groups": "a", "cleaner": CPRC()}, "CPRC cannot use groups"),
    ],
)
def test_errors_name_the_cause(frame, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        audit(frame, **arguments)
