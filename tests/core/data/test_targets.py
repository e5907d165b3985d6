import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from sklnoise import InputError
from sklnoise._core.data import TargetOptions, read_target
from sklnoise._core.encoding import read_table


def read(separator=None, **columns):
    table = read_table(pd.DataFrame(columns))
    target = read_target(table, np.zeros((table.n_rows, 1)), TargetOptions(None, True, separator))
    target.check_variety()
    return target


def test_spellings_are_one_class_and_blanks_are_none():
    target = read(y=["Cat", "cat ", "Cat", None, "dog", "DOG.", " ", "dog"])
    assert target.titles == ["Cat", "dog"]
    assert_array_equal(target.rows, [0, 1, 2, 4, 5, 7])
    assert_array_equal(target.codes, [0, 0, 0, 1, 1, 1])
    assert target.spellings == {"Cat": {"Cat": 2, "cat ": 1}, "dog": {"dog": 2, "DOG.": 1}}


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (["1", "1", "1.0", "2"], ["1", "2"]),
        (["1.1", "1.10", "01", "1"], ["01", "1", "1.1", "1.10"]),
        (["a"] * 9 + ["A"] * 6 + ["A "], ["A", "a"]),
        (["M"] * 30 + ["m"] + ["F"] * 30, ["F", "M"]),
        (["Smith, J", "Jones, K"], ["Jones, K", "Smith, J"]),
    ],
)
def test_which_labels_are_distinct(cells, names):
    assert read(y=cells).titles == names


def test_three_ways_to_write_tags():
    targets = [
        read(";", y=["a; b", "", "B;c", "b"]),
        read(y=[["a", "b"], None, ["B", "c"], ["b"]]),
        read(a=[1, 0, 0, 0], b=["yes", "no", "Yes", "yes"], c=[False, False, True, False]),
    ]
    for target in targets:
        assert target.titles == ["a", "b", "c"]
        assert_array_equal(target.codes, [[1, 1, 0], [0, 0, 0], [0, 1, 1], [0, 1, 0]])


def test_a_gap_in_a_tag_column_leaves_its_row_unlabelled():
    assert_array_equal(read(a=[1, 0, np.nan], b=[0, 1, 1]).rows, [0, 1])


def test_an_empty_separator_makes_each_cell_a_class():
    assert read("", y=["a;b", "a", "b"]).titles == ["a", "a;b", "b"]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"y": ["a;b", "a", "b"]}, "look like several tags.*tag_separator=';'"),
        ({"y": ["a", "A "]}, "only one class"),
        ({"y": [None, ""]}, "No row has a label"),
        ({"y": np.arange(100) % 30 / 7}, "continuous"),
        ({"y": [f"k{row}" for row in range(100)]}, "identifier"),
        ({"a": [0, 1, 2], "b": [0, 1, 1]}, "column 'a' holds '2'"),
        ({"a": ["x", "", "x"], "b": [0, 1, 1]}, "'a' it is unclear"),
        ({"a": [1, 0, -1], "b": [0, 1, 1]}, "'a' it is unclear"),
    ],
)
def test_a_doubtful_target_is_refused(columns, cause):
    with pytest.raises(ValueError, match=cause):
        read(**columns)


@pytest.mark.parametrize("kind", ["classes", "numbers"])
def test_a_masked_label_is_a_missing_one(kind):
    with pytest.raises(InputError, match=r"missing .* first at position 2"):
        read_target(np.ma.masked_equal([0, 1, 9, 1], 9), np.eye(4), kinds=[kind])


def test_whole_numbers_that_floats_would_change_are_refused():
    with pytest.raises(InputError, match="last digits"):
        read_target(17 * 10**17 + np.arange(4), np.eye(4), kinds=["numbers"])
