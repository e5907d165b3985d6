"""What holds for every format."""

import bz2
import gzip
import lzma
import os
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from sklnoise._core.errors import InputError
from sklnoise.io import Changes, ReadOptions, SameAs, limits, open_table, storage
from tests.cli.samples import HEADER, TRUE, as_text, records

FRAME = pd.DataFrame({"kind": list("abca"), "price": [1.5, 2.25, 3, 4], "count": [1, 2, 3, 4]})
GERMAN = {"sep": ";", "decimal": ","}
FORMATS = {
    "t.csv": (lambda frame, path: frame.to_csv(path, index=False), pd.read_csv),
    "t.txt.gz": (
        lambda frame, path: frame.to_csv(path, index=False, **GERMAN),
        lambda path: pd.read_csv(path, **GERMAN),
    ),
    "t.jsonl.xz": (
        lambda frame, path: frame.to_json(path, orient="records", lines=True),
        lambda path: pd.read_json(path, lines=True, precise_float=True),
    ),
    "t.xlsx": (lambda frame, path: frame.to_excel(path, index=False), pd.read_excel),
    "t.parquet": (pd.DataFrame.to_parquet, pd.read_parquet),
}


@pytest.fixture(params=FORMATS)
def path(request, tmp_path):
    FORMATS[request.param][0](FRAME, tmp_path / request.param)
    return tmp_path / request.param


def test_new_values_and_columns_are_written(path):
    cells = {0: {0: 'new; "one",', 1: 9.876, 2: np.float64(6.7)}, 3: {0: SameAs(1)}}
    added = {"p_a": np.array([0.25, 0, np.nan, 1]), "p_b, c": np.array([1e-9, 1, 0.5, 0])}
    copy = path.with_name(f"copy-{path.name}")
    open_table(path, ReadOptions("kind")).write(copy, Changes(cells, np.array([1]), added=added))
    expected = {"kind": ['new; "one",', "c", "b"], "price": [9.88, 3, 4], "count": [7, 3, 4]}
    expected |= {name: values[[0, 2, 3]] for name, values in added.items()}
    assert_frame_equal(FORMATS[path.name][1](copy), pd.DataFrame(expected), atol=0)


def test_a_new_column_may_not_take_the_name_of_another(path):
    changes = Changes({}, np.empty(0, int), added={"price": np.ones(4)})
    with pytest.raises(InputError, match="has a column price already"):
        open_table(path, ReadOptions("kind")).write(path.with_name("copy"), changes)


def test_a_file_that_changed_after_it_was_judged_is_not_copied(path):
    source = open_table(path, ReadOptions("kind"))
    FORMATS[path.name][0](pd.concat([FRAME] * 9), path)
    with pytest.raises(InputError, match="changed after it was read"):
        source.write(path.with_name("copy"), Changes({}, np.array([1])))


@pytest.mark.parametrize(("limit", "most"), [("MAX_ROWS", 4), ("MAX_CELLS", 12)])
def test_a_table_past_a_limit_is_refused(path, monkeypatch, limit, most):
    monkeypatch.setattr(limits, limit, most)
    assert open_table(path, ReadOptions("kind")).table.n_rows == 4
    monkeypatch.setattr(limits, limit, most - 1)
    with pytest.raises(InputError, match=f"the limit is {most - 1}"):
        open_table(path, ReadOptions("kind"))


def test_the_limit_on_size_counts_the_unpacked_text(run, monkeypatch):
    Path("in.csv.gz").write_bytes(gzip.compress(b"a,kind\n" + b"1,cat\n" * 400_000))
    monkeypatch.setattr(storage, "MAX_BYTES", 2_000_000)
    assert "limit of 2 MB" in run("audit in.csv.gz --target kind", expect=3).err


@pytest.mark.parametrize(("suffix", "library"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_text_is_written_back_compressed(run, suffix, library):
    packed = library.compress(Path("pets.csv").read_bytes())
    Path(f"in.csv.{suffix}").write_bytes(packed)
    clean = f"clean in.csv.{suffix} --target kind --method cprc --action relabel -o out.csv"
    assert f"Name it out.csv.{suffix}" in run(clean, expect=2).err
    run(f"{clean}.{suffix}")
    copy = library.decompress(Path(f"out.csv.{suffix}").read_bytes())
    assert copy.decode() == as_text([HEADER, *records(TRUE)])
    Path(f"in.csv.{suffix}").write_bytes(packed[:-20])
    assert "cut short" in run(f"{clean}.{suffix}", expect=3).err


def test_a_file_with_no_suffix_is_told_which_it_may_need(path):
    if path.suffix == ".csv":
        FRAME.to_json(path, orient="records", lines=True)
    remedy = ".jsonl" if path.suffix == ".csv" else path.suffix
    with pytest.raises(InputError, match=f"end its name with .*{remedy}"):
        open_table(path.rename(path.with_name("part-0")), ReadOptions("kind"))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_read_and_copied(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=["a,kind\n1,x\n2,y\n"], daemon=True).start()
    open_table(pipe, ReadOptions("kind")).write(tmp_path / "out", Changes({}, np.array([0])))
    assert (tmp_path / "out").read_text() == "a,kind\n2,y\n"


def test_running_out_of_memory_is_said_in_words(run, monkeypatch):
    def allocate_too_much(self):
        raise MemoryError

    monkeypatch.setattr(storage.StoredFile, "check_text_size", allocate_too_much)
    assert "too large for the memory" in run("audit pets.csv --target kind", expect=3).err


@pytest.mark.parametrize(
    ("given", "expected"), [("7", "1.234"), ("7.5", "1.234"), ("7,50 kg", "1,234 kg")]
)
def test_an_unrounded_number_keeps_its_digits_in_the_notation_of_its_column(
    tmp_path, given, expected
):
    (tmp_path / "in.csv").write_text(f"name;mass\ncat;{given}\ndog;{given}\n")
    source = open_table(tmp_path / "in.csv", ReadOptions("mass"))
    cells = {0: {1: source.unrounded(1, 1.234)}, 1: {1: source.unrounded(1, 7.0)}}
    source.write(tmp_path / "out.csv", Changes(cells, np.empty(0)))
    _, cat, dog = (tmp_path / "out.csv").read_text().splitlines()
    assert (cat, dog) == (f"cat;{expected}", f"dog;{source.text(1, 7.0)}")
