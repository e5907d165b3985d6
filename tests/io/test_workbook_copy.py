import re
from zipfile import ZipFile

import numpy as np
import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.utils.escape import unescape
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import Table

from sklnoise._core.errors import InputError, OptionError
from sklnoise.io import Changes, ReadOptions, open_table
from sklnoise.io.excel import worksheet_records
from sklnoise.io.storage import StoredFile

NONE = np.empty(0, int)


@pytest.fixture
def book(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    book = openpyxl.Workbook()
    book.active.title = "Ann's R&D"
    for row in [["size", "kind"], *([at, "ab"[at % 2]] for at in range(9))]:
        book.active.append(row)
    return book


def read(book, tmp_path, edit=str):
    book.save("plain.xlsx")
    with ZipFile("plain.xlsx") as plain, ZipFile("in.xlsx", "w") as edited:
        for name in plain.namelist():
            edited.writestr(edit(name), edit(plain.read(name).decode()))
    return open_table(tmp_path / "in.xlsx", ReadOptions("kind"))


def copied(source, changes):
    source.write("out.xlsx", changes)
    return openpyxl.load_workbook("out.xlsx")


def test_ranges_follow_the_rows_and_a_table_takes_the_new_columns(book, tmp_path):
    sheet, chart = book.active, BarChart()
    sheet.add_table(Table(displayName="pets", ref="A1:B10"))
    sheet.add_data_validation(DataValidation("list", '"a,b"', sqref="B3 B5:B1048576"))
    book.create_sheet("other").add_chart(chart)
    chart.add_data(Reference(sheet, min_col=1, min_row=2, max_row=10))
    book.defined_names["last"] = DefinedName("last", attr_text="'Ann''s R&D'!$A$9:$B$10")
    book.defined_names["apart"] = DefinedName("apart", attr_text="other!$A$9")
    added = {"p <a>": np.ones(9), "p b": np.zeros(9)}
    copy = copied(read(book, tmp_path), Changes({}, np.array([1, 8]), added=added))

    table = copy.active.tables["pets"]
    assert (table.ref, table.autoFilter.ref) == ("A1:D8", "A1:D8")
    assert table.column_names == [cell.value for cell in copy.active[1]] == ["size", "kind", *added]
    assert str(copy.active.data_validations.dataValidation[0].sqref) == "B4:B1048576"
    assert copy["other"]._charts[0].series[0].val.numRef.f.endswith("!$A$2:$A$8")
    names = [copy.defined_names[name].attr_text for name in ("last", "apart")]
    assert names == ["'Ann''s R&D'!$A$8:$B$8", "other!$A$9"]
    with pytest.raises(InputError, match="out of place"):
        copied(read(book, tmp_path), Changes({}, np.array([7, 8])))


@pytest.mark.parametrize("setting", ["", "<calcPr fullCalcOnLoad='false'/>", "<calcPr></calcPr>"])
def test_formulas_are_computed_again_whatever_the_workbook_is_called(book, tmp_path, setting):
    def edit(text):
        return re.sub("<calcPr[^>]*>", setting, text).replace("workbook.xml", "main.xml")

    copied(read(book, tmp_path, edit), Changes({0: {1: "c"}}, NONE))
    with ZipFile("out.xlsx") as copy:
        assert re.findall("fullCalcOnLoad=.(.)", copy.read("xl/main.xml").decode()) == ["1"]


def test_new_text_is_escaped_and_is_no_formula(book, tmp_path):
    text = "=c_x0041_t\x07<"
    cell = copied(read(book, tmp_path), Changes({0: {1: text}}, NONE)).active["B2"]
    assert (unescape(cell.value), cell.data_type) == (text, "s")


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_worksheet_is_read_only_by_name(book, tmp_path, state):
    book.copy_worksheet(book.active).title = "data"
    book["data"].append([9, "b"])
    book.active, book.worksheets[0].sheet_state = 1, state
    assert read(book, tmp_path).table.n_rows == 10
    assert list(worksheet_records(StoredFile(tmp_path / "in.xlsx"))) == ["Ann's R&D", "data"]
    book["data"]["B1"] = "other"
    with pytest.raises(OptionError, match=r"hidden worksheet .* --worksheet"):
        read(book, tmp_path)
    options = ReadOptions("kind", worksheet="Ann's R&D")
    assert open_table(tmp_path / "in.xlsx", options).table.n_rows == 9


def test_a_cell_in_the_last_column_is_kept_and_fills_no_others(book, tmp_path):
    book.active["XFD7"] = "x"
    source = read(book, tmp_path)
    assert len(set(map(id, source.table.columns))) == 4
    assert copied(source, Changes({}, np.array([0]))).active["XFD6"].value == "x"
    with pytest.raises(InputError, match="XFD"):
        copied(source, Changes({}, NONE, added={"p": np.ones(9)}))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("schemas.openxmlformats.org/spreadsheetml/2006", "purl.oclc.org/ooxml/spreadsheetml", ""),
        ("<v>5</v>", "<v>five</v>", "not a readable workbook"),
        ("</sheetData>", "", "not a readable workbook"),
    ],
)
def test_a_workbook_that_cannot_be_read_is_refused(book, tmp_path, old, new, cause):
    def edit(text):
        usual = "schemas.openxmlformats.org/officeDocument/2006/rel"
        strict = text.replace(usual, "purl.oclc.org/ooxml/officeDocument/rel")
        return (text if cause else strict).replace(old, new)

    with pytest.raises(InputError, match=cause or "Strict Open XML"):
        read(book, tmp_path, edit)
