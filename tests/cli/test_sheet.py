from functools import partial
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from sklnoise import LabelCleaner
from sklnoise.io.sheet.retyping import shows
from tests.cli.samples import GIVEN, HEADER, TRUE, as_text, read_dicts, records, save

AUDIT = "audit pets.csv --target kind --method cprc"
APPLY = "clean pets.csv --target kind --reviewed sheet.csv -o out.csv"


def fill_in(decisions, separator=",", into="sheet.csv", encoding="utf-8", **other_cells):
    """Decide rows, given by position, and save the sheet in another order."""
    entries = read_dicts("sheet.csv")[::-1]
    for entry in entries:
        if (position := int(entry["row"]) - 2) in decisions:
            entry.update(decision=decisions[position], **other_cells)
    rows = [list(entries[0]), *(list(entry.values()) for entry in entries)]
    Path(into).write_text(as_text(rows, separator), encoding)


def kinds():
    return [row["kind"] for row in read_dicts("out.csv")]


@pytest.fixture
def sheet(run):
    run(f"{AUDIT} --sheet sheet.csv")


@pytest.mark.usefixtures("sheet")
@pytest.mark.parametrize("method", ["default", "cprc"])
def test_decisions_stand_and_the_cleaner_does_the_rest(run, method):
    fill_in({0: "Keep ", 13: "accept", 26: "DOG", 39: "drop"}, ";")
    result = run(f"{APPLY} --method {method} --json").json
    assert kinds() == ["dog", *TRUE[1:26], "dog", *TRUE[27:39], *TRUE[40:]]
    assert (result["n_reviewed"], result["n_relabelled"], result["n_dropped"]) == (4, 4, 1)
    by = [change["by"] for change in read_dicts("out.changes.csv")]
    assert by == ["review"] * 3 + ["cleaner"] * 2


@pytest.mark.usefixtures("sheet")
def test_decided_rows_reach_the_cleaner_as_answers_beside_the_given_labels(run, monkeypatch):
    calls, clean = [], LabelCleaner._clean

    def spy(self, table):
        known, codes = table.rows.answers
        given, answer = table.target.label_of(13), table.target.title(codes[13])
        calls.append((given, answer, known.nonzero()[0].tolist()))
        return clean(self, table)

    monkeypatch.setattr(LabelCleaner, "_clean", spy)
    fill_in({0: "keep", 13: "accept"})
    run(APPLY)
    assert calls == [(GIVEN[13], TRUE[13], [0, 13])]


@pytest.mark.usefixtures("sheet")
def test_a_kept_row_is_neither_dropped_nor_weighted(run):
    fill_in({0: "keep"})
    run(f"{APPLY} --method cprc --action drop")
    assert (len(kinds()), kinds()[0]) == (85, "dog")
    run(f"{APPLY} --method cprc --action weight")
    assert read_dicts("out.csv")[0]["label_weight"] == "1"


@pytest.mark.usefixtures("sheet")
def test_only_reviewed(run):
    fill_in({0: "accept"})
    run(f"{APPLY} --only-reviewed")
    assert kinds() == ["cat", *GIVEN[1:]]


def test_a_review_does_not_bring_a_copy_of_the_label_back(run):
    save("pets.csv", [[*HEADER, "copy"], *([*row, row[2]] for row in records())])
    run(f"{AUDIT} --sheet sheet.csv")
    fill_in({0: "accept"})
    assert run(f"{APPLY} --json").json["ignored_columns"]["copy"] == "copy of the label"
    assert kinds() == TRUE


@pytest.mark.usefixtures("sheet")
def test_a_sheet_fits_its_table_and_no_other(run):
    fill_in({0: "keep"})
    Path("pets.csv").write_text(as_text([HEADER, *records()], ";", "\r\n"), newline="")
    run(f"{APPLY} --only-reviewed")
    for rows in (records()[::-1], records(TRUE), [["1", *row[1:]] for row in records()]):
        save("pets.csv", [HEADER, *rows])
        assert "another file" in run(APPLY, expect=3).err
    save("sheet.csv", [HEADER, *records()])
    assert "not a review sheet" in run(APPLY, expect=3).err


@pytest.mark.usefixtures("sheet")
@pytest.mark.parametrize(
    ("decision", "other_cells", "cause"),
    [
        ("cta", {}, "'cta' is not keep, accept, drop or one of the labels"),
        ("accept", {"suggested": "owl"}, "suggestion was edited"),
        ("cta", {}, "Did you mean 'cat'?"),
        ("fox", {}, "write 'new: fox'"),
        ("label: fox", {}, "write 'new: fox'"),
        ("new: N/A", {}, "cannot be a class"),
        ("new:", {}, "cannot be a class"),
        ("decision: cat", {}, "is not keep"),
        ("yes", {}, "could be about the given label or the suggested one"),
        ("accept", {"suggested": "fox"}, "suggestion was edited"),
        ("keep", {"given": "owl"}, "given label was edited"),
        ("keep", {"row": "3"}, "disagree"),
        ("keep", {"sheet_key": ""}, "missing or damaged"),
        ("keep", {"sheet_key": "sklnoise-3-anything"}, "has format 3"),
    ],
)
def test_a_doubtful_entry_is_refused(run, decision, other_cells, cause):
    fill_in({0: decision}, **other_cells)
    assert cause in run(APPLY, expect=3).err
    assert not Path("out.csv").exists()


def test_a_label_that_is_also_a_decision(run):
    save("pets.csv", [HEADER, *records([kind.replace("owl", "accept") for kind in GIVEN])])
    run(f"{AUDIT} --sheet sheet.csv")
    fill_in({0: "accept"})
    assert "both a decision and a label" in run(APPLY, expect=3).err
    for decision, kind in (
        ("label: accept", "accept"),
        ("suggested", "cat"),
        ("decision: accept", "cat"),
    ):
        fill_in({0: decision})
        run(f"{APPLY} --only-reviewed")
        assert kinds()[0] == kind


@pytest.mark.usefixtures("sheet")
def test_decisions_are_never_overwritten(run):
    run(f"{AUDIT} --sheet sheet.csv")
    fill_in({0: "keep"})
    assert "has been edited" in run(f"{AUDIT} --sheet sheet.csv", expect=4).err
    run("clean pets.csv --target kind -o sheet.csv", expect=4)


def test_formulas_stay_text_and_still_apply(run):
    renamed = [kind.replace("cat", "@cat").replace("dog", "-1") for kind in GIVEN]
    save("pets.csv", [[*HEADER[:-1], "+remark"], *records(renamed)])
    run(f"{AUDIT} --sheet sheet.csv")
    entry = next(entry for entry in read_dicts("sheet.csv") if entry["row"] == "2")
    assert (entry["given"], entry["suggested"]) == ("-1", "'@cat")
    assert entry["'+remark"].startswith("'=1+1")
    fill_in({0: "accept", 13: "'@cat"})
    run(f"{APPLY} --only-reviewed")
    assert kinds()[0] == kinds()[13] == "@cat"


def test_the_loop_in_a_workbook(run):
    run(f"{AUDIT} --sheet sheet.xlsx")
    book = openpyxl.load_workbook("sheet.xlsx")
    cells = dict(zip((cell.value for cell in book.active[1]), book.active[2], strict=True))
    assert (cells["remark"].value, cells["remark"].data_type) == ('=1+1, "sure"', "s")
    assert len(cells["account"].value) == 20
    cells["decision"].value = "accept"
    book.save("sheet.xlsx")
    run(f"{APPLY.replace('sheet.csv', 'sheet.xlsx')} --only-reviewed")
    assert [int(change["row"]) for change in read_dicts("out.changes.csv")] == [cells["row"].value]
    run(f"{AUDIT} --sheet sheet.xlsx", expect=4)


@pytest.mark.usefixtures("voting_on_tags")
def test_the_loop_with_tags(run):
    save("pets.csv", [HEADER, *records([f"{kind};pet" for kind in GIVEN])])
    run("audit pets.csv --target kind --tags ';' --sheet sheet.csv")
    fill_in({0: "accept", 13: "keep"})
    run(f"{APPLY} --tags ';' --only-reviewed")
    assert kinds() == ["pet;cat", *(f"{kind};pet" for kind in GIVEN[1:])]


def test_format_1_stays_readable(run):
    Path("pets.csv").write_text("size,kind\n1.5,cat\n2.5,dog\n3.5,dog\n")
    Path("sheet.csv").write_text(
        "row,given,suggested,decision,sheet_key\n3,dog,cat,accept,sklnoise-1-b51085109744-1-0\n"
    )
    run(f"{APPLY} --only-reviewed")
    assert kinds() == ["cat", "cat", "dog"]


def rename(**names):
    save("pets.csv", [HEADER, *records([names.get(kind, kind) for kind in GIVEN])])


def test_the_sheet_lists_the_rows_to_review_and_says_how(run):
    run("audit pets.csv --target kind --top 9 --sheet sheet.csv")
    table, lines = pd.read_csv("pets.csv", dtype=str), read_dicts("sheet.csv")
    chosen = LabelCleaner().fit(table.drop(columns="kind"), table["kind"]).to_review(9)
    assert [int(line["row"]) - 2 for line in lines] == chosen.tolist()
    assert all(word in lines[0]["how_to_decide"] for word in ("keep", "accept", "drop", "new:"))
    run("audit pets.csv --target kind --sheet sheet.csv")
    flags = [line["flagged"] for line in read_dicts("sheet.csv")]
    assert flags == ["yes"] * 6 + ["no"] * max(len(flags) - 6, 14)


@pytest.mark.usefixtures("sheet")
def test_a_later_round_lists_no_decided_row_and_every_round_counts(run):
    fill_in({0: "keep", 13: "drop"}, into="first.csv")
    run(f"{AUDIT} --reviewed first.csv --sheet sheet.csv")
    assert not {"2", "15"} & {line["row"] for line in read_dicts("sheet.csv")}
    fill_in({26: "dog"})
    run(f"{APPLY} --reviewed first.csv --only-reviewed")
    assert kinds() == [*GIVEN[:13], *GIVEN[14:26], "dog", *GIVEN[27:]]
    assert "is an input" in run(f"{AUDIT} --reviewed first.csv -o first.csv", expect=4).err


@pytest.mark.usefixtures("sheet")
def test_every_conflict_is_named_and_agreement_is_none(run):
    fill_in({0: "accept", 13: "keep", 26: "drop"}, into="other.csv")
    fill_in({0: "cat", 13: "accept", 26: "keep"})
    problems = run(f"{APPLY} --reviewed other.csv", expect=3).err.splitlines()
    assert len(problems) == 2
    (about_13,) = (each for each in problems if "row 15" in each)
    assert "'accept' in sheet.csv, line" in about_13
    assert "'keep' in other.csv, line" in about_13


@pytest.mark.parametrize(("no", "yes"), [("no", "yes"), ("N", "Y"), ("False", "True")])
def test_yes_and_no_are_never_guessed(run, no, yes):
    rename(cat=no, dog=yes)
    run(f"{AUDIT} --sheet sheet.csv")
    for reply in (no, yes, yes.upper()):
        fill_in({0: reply})
        assert f"'label: {reply}'" in run(APPLY, expect=3).err
    fill_in({0: f"label: {no}", 13: "accept"})
    run(f"{APPLY} --only-reviewed")
    assert (kinds()[0], kinds()[13]) == (no, yes)


@pytest.mark.usefixtures("sheet")
@pytest.mark.parametrize("options", ["--only-reviewed", "--method cprc", "--action weight"])
def test_a_class_that_the_file_lacks_is_declared_once(run, options):
    fill_in({0: "new: fox", 13: "Fox", 26: "new: OWL"})
    run(f"{APPLY} {options}")
    assert [kinds()[row] for row in (0, 13, 26)] == ["fox", "fox", "owl"]
    assert kinds().count("fox") == 2


@pytest.mark.parametrize("suffix", ["parquet", "xlsx", "jsonl"])
def test_a_new_class_takes_the_type_of_its_column(run, suffix):
    write, read = {
        "parquet": (pd.DataFrame.to_parquet, pd.read_parquet),
        "xlsx": (pd.DataFrame.to_excel, lambda path: pd.read_excel(path, dtype=object)),
        "jsonl": (
            partial(pd.DataFrame.to_json, orient="records", lines=True),
            partial(pd.read_json, lines=True, dtype=False),
        ),
    }[suffix]
    table = pd.read_csv("pets.csv")[["weight", "height"]]
    write(table.assign(kind=pd.Categorical(GIVEN).codes), f"in.{suffix}")
    run(f"audit in.{suffix} --target kind --method cprc --top 1 --sheet sheet.csv")
    sheet = pd.read_csv("sheet.csv")
    apply = f"clean in.{suffix} -t kind --reviewed sheet.csv --only-reviewed -o out.{suffix}"
    sheet.assign(decision="new: 7").to_csv("sheet.csv", index=False)
    run(apply)
    assert set(read(f"out.{suffix}")["kind"]) == {0, 1, 2, 7}
    if suffix == "parquet":
        sheet.assign(decision="new: fox").to_csv("sheet.csv", index=False)
        assert "fox" in run(apply, expect=3).err


def test_a_label_that_two_classes_share_but_for_case_is_not_guessed(run):
    rename(cat="AAA", dog="Aaa")
    run(f"{AUDIT} --sheet sheet.csv")
    fill_in({0: "aaa"})
    run(APPLY, expect=3)
    fill_in({0: "AAA", 13: "Aaa"})
    run(f"{APPLY} --only-reviewed")
    assert (kinds()[0], kinds()[13]) == ("AAA", "Aaa")


@pytest.mark.parametrize(
    ("written", "reformatted", "retyped"),
    [
        ("007", "7", "8"),
        ("1.50", "1,5", "1.6"),
        ("True", "TRUE", "FALSE"),
        ("1-2", "02-Jan", "1-3"),
        ("Mar-1", "2024-03-01", "fox"),
        ("5%", "0.05", "6%"),
        ("@cat", "'@cat", "cat"),
        ("\u043b\u0438\u0441 1", "??? 1", "??? 2"),
        ("class 1", "Class 1 ", "type-4"),
    ],
)
def test_what_a_spreadsheet_does_to_a_label_is_no_edit(written, reformatted, retyped):
    assert shows(reformatted, written)
    assert not shows(retyped, written)


def test_a_suggestion_that_became_a_date_can_be_accepted(run):
    rename(cat="1-2", dog="3-5", owl="10+")
    run(f"{AUDIT} --sheet sheet.csv")
    fill_in({0: "accept"}, suggested="02-Jan")
    run(f"{APPLY} --only-reviewed")
    assert kinds()[0] == "1-2"
    fill_in({0: "accept"}, suggested="10+")
    run(APPLY, expect=3)


def test_a_sheet_is_read_in_its_own_encoding_or_the_named_one(run):
    rename(cat="ch\xe8vre")
    run(f"{AUDIT} --sheet sheet.csv")
    for encoding in ("utf-8", "cp1252"):
        fill_in({13: "ch\xe8vre"}, "\t", f"{encoding}.txt", encoding)
    apply = "clean pets.csv --target kind --only-reviewed -o out.csv --reviewed"
    assert "CSV UTF-8" in run(f"{apply} cp1252.txt", expect=3).err
    Path("pets.csv").write_text(Path("pets.csv").read_text("utf-8"), "cp1252")
    run(f"{apply} utf-8.txt --reviewed cp1252.txt --encoding cp1252")
    assert pd.read_csv("out.csv", encoding="cp1252")["kind"][13] == "ch\xe8vre"


def save_tabs(**tabs):
    with pd.ExcelWriter("book.xlsx") as writer:
        for title, frame in tabs.items():
            frame.to_excel(writer, sheet_name=title, index=False)


@pytest.mark.usefixtures("sheet")
def test_every_tab_of_a_workbook_counts(run):
    sheet, apply = pd.read_csv("sheet.csv"), APPLY.replace("sheet.csv", "book.xlsx")
    notes, ann = pd.DataFrame({"to do": ["ask"]}), sheet[:2].assign(decision="drop")
    save_tabs(notes=notes, ann=ann, bob=sheet[2:5].assign(decision="drop"), empty=pd.DataFrame())
    assert run(f"{apply} --only-reviewed --json").json["n_dropped"] == 5
    for spoilt in (ann.drop(columns="sheet_key"), ann.rename(columns={"decision": "verdict"})):
        save_tabs(first=sheet, ann=spoilt)
        assert "tab 'ann' has no column" in run(apply, expect=3).err


@pytest.mark.usefixtures("sheet")
@pytest.mark.parametrize("name", ["book.xlsx", "mine.csv"])
def test_nothing_that_a_person_added_is_overwritten(run, name):
    sheet = pd.read_csv("sheet.csv", dtype=str)
    edited = [
        sheet.assign(verdict="keep"),
        sheet.assign(suggested="fox"),
        sheet.rename(columns={"decision": "verdict"}),
        sheet.rename(columns={"sheet_key": "key", "decision": "verdict"}),
    ]
    for frame in (*edited, sheet):
        (frame.to_excel if name == "book.xlsx" else frame.to_csv)(name, index=False)
        run(f"{AUDIT} --sheet {name}", expect=0 if frame is sheet else 4)
    save_tabs(review=sheet, notes=pd.DataFrame({"keep": [2, 15]}))
    run(f"{AUDIT} --sheet book.xlsx", expect=4)


@pytest.mark.usefixtures("sheet")
@pytest.mark.filterwarnings("default")
def test_work_outside_the_decision_column_is_not_passed_over_in_silence(run):
    fill_in({0: ""}, suggested="owl")
    warned = run(f"{APPLY} --only-reviewed").err
    assert "decision column of sheet.csv is empty" in warned
    assert "edited suggestion and no decision" in warned


@pytest.mark.usefixtures("voting_on_tags")
def test_a_decision_on_a_tag_settles_that_cell_only(run, monkeypatch):
    save("pets.csv", [HEADER, *records([f"{kind};pet" for kind in GIVEN])])
    run("audit pets.csv --target kind --tags ';' --sheet sheet.csv")
    sheet = pd.read_csv("sheet.csv", dtype=str)
    line = sheet[(sheet["row"] == "2") & (sheet["tag"] == "dog")].assign(decision="present")
    line.to_csv("sheet.csv", index=False)
    run(f"{APPLY} --tags ';'")
    assert kinds()[0] == "dog;pet;cat"
    assert read_dicts("out.changes.csv")[0]["by"] == "cleaner"
    monkeypatch.setattr("sklnoise.cleaners.choice.LabelCleaner", LabelCleaner)
    assert "Give --tags" in run(f"{APPLY} --tags none", expect=3).err
    line.assign(tag="owl").to_csv("sheet.csv", index=False)
    assert "tag was edited" in run(f"{APPLY} --tags ';'", expect=3).err
