import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from sklearn.datasets import make_multilabel_classification

import sklnoise
from sklnoise import CPRC, PMLNI
from sklnoise.distributed import clean_frame
from tests.distributed.doubles import CHECKED, FITTED, Witness, table

TABLE, TRUE = table()
WRONG = TABLE["label"].to_numpy() != TRUE


def clean(frame=TABLE, cleaner=None, target="label", **options):
    if isinstance(frame, pd.DataFrame):
        frame = dd.from_pandas(frame, npartitions=4)
    options = {"sample_rows": 200, "random_state": 0} | options
    return clean_frame(frame, target, cleaner or Witness(), **options)


def test_sampled_rows_get_the_fits_verdict_and_the_others_are_checked():
    cleaned = clean()
    changes = cleaned.changes.compute()
    assert len(cleaned.cleaner.ids_) == 200
    assert_array_equal(changes.index, np.flatnonzero(WRONG))
    assert_array_equal(changes["given"], TABLE["label"][WRONG])
    assert_array_equal(changes["new"], TRUE[WRONG])
    in_sample = changes.index.isin(cleaned.cleaner.ids_)
    assert_array_equal(changes["noise_score"], np.where(in_sample, FITTED, CHECKED))


def test_a_sampled_row_is_recognised_when_partitions_come_back_in_another_order():
    frame = dd.from_pandas(TABLE.assign(n=pd.array([None, *range(599)], "Int64")), npartitions=4)
    shuffled = frame.map_partitions(lambda part: part.sample(frac=1), clear_divisions=True)
    assert_array_equal(clean(shuffled).frame.compute().sort_index()["label"], TRUE)


@pytest.mark.parametrize(
    "dtype", ["string", "category", "bool", "int8", "Int64", "float32", "int32[pyarrow]"]
)
def test_relabelling_keeps_the_index_the_dtypes_and_the_input(dtype):
    def labelled(labels):
        values = labels if dtype in ("string", "category") else (labels == "low").astype(int)
        frame = TABLE.assign(label=values).astype({"label": dtype}).set_axis(TABLE.index * 2)
        return dd.from_pandas(frame, npartitions=4)

    given = labelled(TABLE["label"].to_numpy()).persist()
    before = given.compute()
    assert_frame_equal(clean(given).frame.compute(), labelled(TRUE).compute())
    assert_frame_equal(given.compute(), before)


def test_a_new_label_may_be_missing_from_its_partitions_categories():
    frame = dd.from_pandas(TABLE.sort_values("label", ignore_index=True), npartitions=4)
    cleaned = clean(frame.astype({"label": "category"})).frame.compute()
    assert_array_equal(cleaned.sort_values("id")["label"], TRUE)


def test_drop_and_weight():
    assert_array_equal(clean(cleaner=Witness("drop")).frame.compute()["id"], TABLE["id"][~WRONG])
    weighted = clean(cleaner=Witness("weight"), sample_rows=600).frame.compute()
    assert_array_equal(weighted["label_weight"], np.where(WRONG, 1 - FITTED, 1))
    assert_array_equal(weighted["label"], TABLE["label"])


@pytest.mark.parametrize("action", ["relabel", "drop", "weight"])
def test_empty_partitions_and_later_queries(action):
    frame = dd.from_pandas(TABLE, npartitions=4)
    cleaned = clean(frame[frame["id"] >= 300], Witness(action))
    assert len(cleaned.frame) == (270 if action == "drop" else 300)
    assert cleaned.frame["id"].min().compute() == (301 if action == "drop" else 300)
    assert len(cleaned.changes) == 30


@pytest.mark.parametrize("dtype", ["string", "category"])
def test_rows_without_a_label_pass_through_each_action(dtype):
    given = TABLE.copy()
    given.loc[[0, 1, 2], "label"] = [None, " ", "Unknown"]
    relabelled, dropped, weighted = (
        clean(given.astype({"label": dtype}), Witness(action), blank=["unknown"]).frame.compute()
        for action in ("relabel", "drop", "weight")
    )
    assert pd.isna(relabelled["label"][0])
    assert list(relabelled["label"][1:]) == [" ", "Unknown", *TRUE[3:]]
    assert_array_equal(dropped["id"], [0, *TABLE["id"][~WRONG]])
    assert_array_equal(np.flatnonzero(weighted["label_weight"] < 1), range(10, 600, 10))


def test_the_frame_and_the_changes_share_their_work(monkeypatch):
    calls, check = [], Witness.check
    monkeypatch.setattr(Witness, "check", lambda *a, **k: calls.append(1) or check(*a, **k))
    cleaned = clean()
    dask.compute(cleaned.frame, cleaned.changes)
    assert len(calls) == 4


def test_groups_reach_the_cleaner():
    fitted = clean(TABLE.assign(shop=TABLE["id"] // 3), groups="shop").cleaner
    assert_array_equal(fitted.groups_, fitted.ids_ // 3)


def test_tags_are_cleaned_cell_by_cell():
    tags = TABLE.assign(high=TABLE["label"] == "high", low=(TRUE == "low").astype("int8"))
    cleaned = clean(tags, target=["high", "low"], features=["id", "x"])
    frame, changes = dask.compute(cleaned.frame, cleaned.changes)
    assert_array_equal(frame["high"], TRUE == "high")
    assert list(frame.dtypes[-2:]) == [bool, np.int8]
    assert list(changes["column"]) == ["high"] * 60


def test_label_cleaner_equals_the_local_fit_when_the_sample_is_the_table():
    local = sklnoise.LabelCleaner(random_state=0).fit(TABLE[["x"]], TABLE["label"])
    cleaned = clean(cleaner=sklnoise.LabelCleaner(random_state=0), features=["x"], sample_rows=600)
    assert_allclose(cleaned.changes.compute()["noise_score"], local.noise_score_[local.noise_mask_])
    assert_array_equal(cleaned.frame.compute()["label"], local.labels_)


@pytest.mark.parametrize("groups", [None, "shop"])
@pytest.mark.parametrize("target", [["label"], ["high", "low"]])
def test_label_cleaner_gives_one_result_however_the_table_is_cut(target, groups):
    frame = TABLE.assign(high=TABLE["label"] == "high", low=TRUE == "low", shop=TABLE["id"] // 2)
    options = {"features": ["x"], "groups": groups, "sample_rows": 300}
    whole = dd.from_pandas(frame, npartitions=1)
    one, several = (
        clean_frame(cut, target, **options).changes.compute()
        for cut in (whole, whole.repartition(divisions=[0, 1, 2, 250, 599]))
    )
    assert_frame_equal(one, several, atol=1e-5)
    assert len(one) > 20
    assert WRONG[one.index].mean() > 0.9


@pytest.mark.parametrize("n_partitions", [1, 9])
def test_pmlni_equals_the_fit_on_one_machine(n_partitions):
    X, Y = make_multilabel_classification(400, n_classes=3, random_state=0)
    frame = pd.DataFrame(np.c_[X, Y]).add_prefix("c")
    tags = list(frame.columns[-3:])
    local = PMLNI(noise_rate=0.1).fit(frame.drop(columns=tags), Y)
    cleaned = clean(dd.from_pandas(frame, npartitions=n_partitions), PMLNI(noise_rate=0.1), tags)
    assert local.noise_mask_.any()
    assert_allclose(cleaned.cleaner.coef_, local.coef_, atol=1e-8)
    assert_array_equal(cleaned.frame[tags].compute(), local.labels_)
    assert_array_equal(
        cleaned.cleaner.predict(frame.iloc[:, :-3]), local.predict(frame.iloc[:, :-3])
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "Label"}, "no column 'Label'. The nearest names are: 'label'"),
        ({"features": ["x", "label"]}, "named twice"),
        ({"features": []}, "at least one feature"),
        ({"cleaner": CPRC()}, "needs all the rows on one machine"),
        ({"cleaner": Witness("fix")}, "action must be one of"),
        ({"cleaner": Witness("weight"), "frame": TABLE.assign(label_weight=1)}, "rename"),
        ({"cleaner": PMLNI(), "groups": "id"}, "takes no groups"),
        ({"cleaner": PMLNI()}, "0/1 matrix"),
        ({"cleaner": PMLNI(), "frame": TABLE.assign(note="a")}, "takes only numbers"),
        ({"sample_rows": 0}, "sample_rows"),
        ({"frame": TABLE[:0]}, "no rows"),
        ({"frame": TABLE.to_numpy()}, "must be a Dask DataFrame"),
    ],
)
def test_bad_arguments_name_the_cause(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        clean(**options)
