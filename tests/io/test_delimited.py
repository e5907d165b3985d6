from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from sklnoise._core.encoding import TableEncoder
from sklnoise.io import Changes, ReadOptions, open_table
from tests.cli.samples import GIVEN, HEADER, TRUE, N, as_text, read_dicts, records, save

CLEAN = "clean in.csv --target kind --method cprc -o out.csv"


def each_cell(change, rows):
    return [[change(cell) for cell in row] for row in rows]


SPELLINGS = {
    "plain": lambda rows: as_text([HEADER, *rows]),
    "windows": lambda rows: "\ufeff" + as_text([HEADER, *rows], ending="\r\n"),
    "old mac": lambda rows: as_text([HEADER, *rows], ending="\r"),
    "no last line end": lambda rows: as_text([HEADER, *rows])[:-1],
    "tabs": lambda rows: as_text([HEADER, *rows], "\t"),
    "tabs, bare quotes": lambda rows: "".join(
        "\t".join([*row[:-1], '"Big" ears']) + "\n" for row in [HEADER, *rows]
    ),
    "decimal commas": lambda rows: (
        "sep=;\n" + as_text([HEADER, *each_cell(lambda cell: cell.replace(".", ","), rows)], ";")
    ),
    "all quoted, padded": lambda rows: "".join(
        ", ".join(row) + "\n"
        for row in each_cell(lambda cell: '"' + cell.replace('"', '""') + '"', [HEADER, *rows])
    ),
    "line breaks in cells": lambda rows: as_text([HEADER, *([*r[:-1], "a\nb"] for r in rows)]),
    "title": lambda rows: as_text([["Kind"] + [""] * 5, [], ["# by Ann"], HEADER, *rows]),
    "gaps": lambda rows: as_text([HEADER, *rows[:5], [], [" "], *rows[5:], [""] * 6]),
    "units and total": lambda rows: as_text(
        [HEADER, ["", "kg", "", "cm", "", ""], *rows, ["Total", "9", "90", "9", "", ""], ["end"]]
    ),
    "two files joined": lambda rows: as_text([HEADER, *rows[:9], HEADER, *rows[9:]]),
    "other header case": lambda rows: as_text([[f"{name.upper()} " for name in HEADER], *rows]),
    "columns reversed": lambda rows: as_text(row[::-1] for row in [HEADER, *rows]),
    "trailing separator": lambda rows: as_text([*row, ""] for row in [HEADER, *rows]),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_the_copy_is_the_same_bytes_with_the_true_labels(run, spelling):
    write = SPELLINGS[spelling]
    Path("in.csv").write_bytes(write(records()).encode())
    result = run("clean in.csv --target kind -o out.csv --json").json
    assert Path("out.csv").read_bytes() == write(records(TRUE)).encode()
    plain = run("audit pets.csv --target kind --json").json
    assert result["n_rows"] == N
    ours, theirs = ([s["probability"] for s in each["suspects"]] for each in (result, plain))
    assert ours == theirs


@pytest.mark.parametrize("spelling", ["windows", "line breaks in cells", "units and total"])
def test_dropping_removes_whole_records_and_nothing_else(run, spelling):
    write = SPELLINGS[spelling]
    Path("in.csv").write_bytes(write(records()).encode())
    run(f"{CLEAN} --action drop")
    kept = [row for at, row in enumerate(records()) if GIVEN[at] == TRUE[at]]
    assert Path("out.csv").read_bytes() == write(kept).encode()


def test_a_long_column_of_measurements_is_read_exactly(tmp_path):
    sizes = np.random.default_rng(0).normal(size=3000).round(3)
    save(tmp_path / "in.csv", [["size", "kind"], *([str(size), "cat"] for size in sizes)])
    table = open_table(tmp_path / "in.csv", ReadOptions("kind")).table
    assert_array_equal(TableEncoder().fit_transform(table), sizes[:, None])


def test_a_label_that_needs_quotes_gets_them(run):
    def rename(kinds):
        return [HEADER, *records([kind.replace("cat", 'cat, "big"') for kind in kinds])]

    save("in.csv", rename(GIVEN))
    run(CLEAN)
    assert [list(row.values()) for row in read_dicts("out.csv")] == rename(TRUE)[1:]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_asked_for_and_kept(run, encoding):
    def write(kinds):
        return as_text([HEADER, *records(kinds)]).replace("owl", "öwl").encode(encoding)

    Path("in.csv").write_bytes(write(GIVEN))
    assert "--encoding" in run(CLEAN, expect=3).err
    run(f"{CLEAN} --encoding {encoding}")
    assert Path("out.csv").read_bytes() == write(TRUE)


def test_a_file_with_no_header(run):
    save("in.csv", records())
    for target in ("2", "dog"):
        assert "--no-header" in run(f"audit in.csv --target {target}", expect=2).err
    run("clean in.csv --target 2 --no-header --method cprc -o out.csv")
    assert Path("out.csv").read_text() == as_text(records(TRUE))


def test_a_target_named_like_one_of_its_labels(run):
    save("in.csv", [[name.replace("kind", "cat") for name in HEADER], *records()])
    assert run("audit in.csv --target cat --method cprc --json").json["n_flagged"] == 6


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("\0".join("a,kind\n1,cat\n"), "--encoding utf-16"),
        (as_text([HEADER]), "a header and no rows"),
        ("kind\ncat\ndog\n", "one column"),
        (as_text([HEADER, *records(), records()[0][:4]]), "Row 92 has 4 fields"),
        (as_text([HEADER, *records(), [*records()[0], "more"]]), "Row 92 has 7 fields"),
        (as_text([HEADER, *records()]) + '1,2,cat,3,4,"cut sho', "from line 92"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_broken_file_is_refused_with_the_cause(run, text, cause):
    Path("in.csv").write_text(text)
    assert cause in run(CLEAN, expect=3).err
    assert not Path("out.csv").exists()


@pytest.mark.parametrize("spelling", ["title", "gaps", "units and total", "two files joined"])
def test_a_copy_with_new_columns_is_the_same_table_and_those(tmp_path, spelling):
    (tmp_path / "in.csv").write_text(SPELLINGS[spelling](records()))
    source = open_table(tmp_path / "in.csv", ReadOptions("kind"))
    source.write(tmp_path / "out.csv", Changes({}, np.empty(0, int), added={"p": np.arange(N)}))
    copy = open_table(tmp_path / "out.csv", ReadOptions("kind"))
    assert (copy.table.names, copy.notes) == ([*HEADER, "p"], source.notes)
    assert copy.table.columns[-1].cells() == list(map(str, range(N)))


def test_the_byte_order_is_kept_and_a_letter_outside_the_encoding_is_refused(tmp_path):
    given, copy, changes = tmp_path / "in", tmp_path / "out", Changes({0: {1: "ż"}}, np.empty(0))
    given.write_bytes("\ufeffa,kind\n1,x\n".encode("utf-16-be"))
    open_table(given, ReadOptions("kind", encoding="utf-16-be")).write(copy, changes)
    assert copy.read_bytes() == "\ufeffa,kind\n1,ż\n".encode("utf-16-be")
    given.write_text("a,kind\n1,x\n")
    with pytest.raises(ValueError, match="'ż' cannot be written in cp1252"):
        open_table(given, ReadOptions("kind", encoding="cp1252")).write(copy, changes)
