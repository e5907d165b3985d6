import dask
import numpy as np
import pandas as pd
import pytest

from sklnoise.distributed.columns import Columns
from sklnoise.distributed.sampling import draw_sample

ROWS = np.arange(10_003)
SORTED_BY_CLASS = pd.DataFrame(
    {"id": ROWS, "group": ROWS // 8, "label": np.repeat([*"abcd"], [8000, 1900, 100, 3])}
)


def sample(frame, n_partitions, sample_rows=1000, targets=("label",), groups=None, seed=0):
    cuts = np.array_split(np.arange(len(frame)), n_partitions)
    partitions = [dask.delayed(frame.take(rows)) for rows in cuts]
    columns = Columns(["id"], list(targets), groups)
    return pd.concat(dask.compute(*draw_sample(partitions, columns, sample_rows, seed)))


def test_each_class_gets_its_share_and_a_rare_one_more():
    drawn = sample(SORTED_BY_CLASS, 7)
    assert drawn["label"].value_counts().to_dict() == {"a": 800, "b": 190, "c": 50, "d": 3}
    assert drawn["id"].is_unique
    assert drawn.query("label == 'a'")["id"].mean() == pytest.approx(4000, rel=0.1)


@pytest.mark.parametrize("groups", [None, "group"])
def test_the_draw_depends_on_the_seed_and_not_on_the_partitions(groups):
    drawn = sample(SORTED_BY_CLASS, 1, groups=groups)
    pd.testing.assert_frame_equal(sample(SORTED_BY_CLASS, 7, groups=groups), drawn)
    assert not sample(SORTED_BY_CLASS, 1, groups=groups, seed=1).equals(drawn)


@pytest.mark.parametrize("groups", [None, "group"])
def test_a_small_table_is_taken_whole(groups):
    assert len(sample(SORTED_BY_CLASS[::1000], 14, groups=groups)) == 11


def test_groups_are_drawn_whole_and_every_class_is_present():
    drawn = sample(SORTED_BY_CLASS, 7, groups="group")
    assert len(drawn) == SORTED_BY_CLASS["group"].isin(drawn["group"]).sum()
    assert set(drawn["label"]) == set("abcd")
    assert 800 < len(drawn) < 1300


def test_each_row_with_a_blank_group_is_drawn_by_itself():
    frame = SORTED_BY_CLASS.assign(group=np.where(ROWS < 4000, np.nan, ROWS // 8))
    drawn = sample(frame, 7, groups="group")
    assert drawn["group"].isna().sum() == pytest.approx(400, rel=0.2)
    pd.testing.assert_frame_equal(sample(frame, 1, groups="group"), drawn)


def test_rare_tags_are_added_to_a_uniform_sample():
    tags = pd.DataFrame({"id": ROWS, "common": ROWS % 2, "rare": ROWS < 4, "unused": 0})
    drawn = sample(tags, 3, targets=["common", "rare", "unused"])
    assert drawn["rare"].sum() == 4
    assert 1000 <= len(drawn) <= 1004


@pytest.mark.parametrize(
    ("changed", "groups", "message"),
    [
        ({"label": ROWS}, None, "Too many classes"),
        ({"label": ROWS / 7}, None, "continuous"),
        ({"group": ROWS % 2}, "group", "groups are too large"),
    ],
)
def test_bad_columns_name_the_cause(changed, groups, message):
    with pytest.raises(ValueError, match=message):
        sample(SORTED_BY_CLASS.assign(**changed), 3, 100, groups=groups)
