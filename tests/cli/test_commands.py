import gzip
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from sklnoise import LabelCleaner
from sklnoise._core.data.reading import KINDS
from sklnoise.cli import parser
from sklnoise.io import storage as files
from tests.cli.samples import GIVEN, HEADER, TRUE, WRONG, N, as_text, read_dicts, records, save

AUDIT = "audit pets.csv --target kind"
CLEAN = "clean pets.csv --target kind -o out.csv"


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)


def test_audit_prints_a_summary_and_writes_nothing(run):
    result = run(AUDIT)
    assert result.out.startswith("6 of 90 labels flagged (6.7%).")
    assert "'account' (identifier)" in result.out
    assert not result.err
    assert [path.name for path in Path().iterdir()] == ["pets.csv"]


def test_rows_are_numbered_as_in_a_spreadsheet(run):
    found = {each["row"]: each["suggested"] for each in run(f"{AUDIT} --json").json["suspects"]}
    assert found == {row + 2: TRUE[row] for row in WRONG}


def test_options_reach_the_cleaner(run):
    assert run(f"{AUDIT} --threshold 1 --seed 3 --json").json["n_flagged"] == 0
    assert (
        run(f"{AUDIT} --ignore weight height account --json", expect=3).err.count("constant") == 2
    )
    assert "account" not in run(f"{AUDIT} --groups account --json").json["ignored_columns"]
    assert len(run(f"{AUDIT} --top 11 --json").json["suspects"]) == 11


def test_the_file_may_come_last(run):
    assert run("audit --json --method cprc --target kind pets.csv").json["n_flagged"] == 6
    assert "name an existing file" in run("audit --target kind absent.csv", expect=2).err


def test_fail_above_gates_on_the_share_flagged(run):
    run(f"{AUDIT} --fail-above 0.1")
    run(f"{AUDIT} --fail-above 0.05", expect=6)


def test_clean_logs_what_is_needed_to_undo_it(run):
    run(f"{CLEAN} --report page.html")
    cleaned = read_dicts("out.csv")
    assert [row["kind"] for row in cleaned] == TRUE
    for change in read_dicts("out.changes.csv"):
        assert cleaned[int(change["row"]) - 2][change["column"]] == change["new"]
        cleaned[int(change["row"]) - 2][change["column"]] = change["given"]
    assert cleaned == read_dicts("pets.csv")
    assert "<h1>Label audit: pets.csv</h1>" in Path("page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("action", ["relabel", "drop", "weight"])
def test_rows_with_no_label_are_kept_and_counted(run, action):
    save("pets.csv", [HEADER, *records([*GIVEN[:-3], "", "NA", "?"])])
    result = run(f"{CLEAN} --action {action} --json").json
    assert (result["n_blank"], result["n_flagged"]) == (3, 6)
    assert [row["kind"] for row in read_dicts("out.csv")[-3:]] == ["", "NA", "?"]


def test_na_can_be_a_class(run):
    save("pets.csv", [HEADER, *records([kind.replace("owl", "NA") for kind in GIVEN])])
    assert "add --blank" in run(AUDIT).out
    assert run(f"{AUDIT} --json --blank").json["n_blank"] == 0


def test_weights_go_in_a_new_column(run):
    run(f"{CLEAN} --action weight")
    weighted = read_dicts("out.csv")
    weights = [float(row.pop("label_weight")) for row in weighted]
    assert [row for row in range(N) if weights[row] < 0.5] == list(WRONG)
    assert weighted == read_dicts("pets.csv")
    again = run("clean out.csv --target kind -o more.csv --action weight", expect=3)
    assert "label_weight already" in again.err


def test_soft_adds_a_probability_for_each_class_beside_the_cautious_labels(run):
    save("pets.csv", [HEADER, *records([*GIVEN[:-1], ""])])
    assert "added 3 columns of probabilities" in run(f"{CLEAN} --action soft").out
    cleaned = pd.read_csv("out.csv")
    proba = cleaned.filter(like="label_proba_")
    assert proba.iloc[-1].isna().all()
    assert proba[:-1].sum(axis=1).to_numpy() == pytest.approx(1, abs=1e-5)
    likeliest = proba[:-1].idxmax(axis=1).str.removeprefix("label_proba_")
    assert likeliest.tolist() == cleaned["kind"][:-1].tolist() == TRUE[:-1]
    again = run("clean out.csv --target kind -o more.csv --action soft", expect=3)
    assert "label_proba_cat already" in again.err


def test_a_noise_rate_reaches_the_cleaner(run, monkeypatch):
    rates, clean = [], LabelCleaner._clean
    monkeypatch.setattr(
        LabelCleaner,
        "_clean",
        lambda self, table: rates.append(self.noise_rate) or clean(self, table),
    )
    run(f"{AUDIT} --noise-rate 0.07")
    assert rates == [0.07]


def test_each_output_keeps_its_own_list_of_changes(run):
    pd.read_csv("pets.csv").to_parquet("pets.parquet")
    Path("pets.csv.gz").write_bytes(gzip.compress(Path("pets.csv").read_bytes()))
    logs = {"parquet": "out.changes.csv", "csv": "out.csv.changes.csv"}
    logs["csv.gz"] = "out.csv.gz.changes.csv"
    for suffix, log in [*logs.items()] * 2:
        line = f"clean pets.{suffix} -t kind --method cprc -o out.{suffix} --report out.html --json"
        assert run(line).json["written"][0] == log


def test_the_next_step_that_audit_prints_can_be_run(run):
    Path("pets.csv").rename("my pets.csv")
    audit = "audit 'my pets.csv' --target kind --method cprc --ignore seen remark --blank"
    printed = run(f"{audit} --sheet sheet.csv").out.splitlines()[-1]
    pd.read_csv("sheet.csv")[:1].assign(decision="drop").to_csv("sheet.csv", index=False)
    result = run(printed.replace("sklnoise", "") + " --json").json
    assert (result["method"], result["n_dropped"], result["n_blank"]) == ("CPRC", 1, 0)
    assert "seen" not in result["ignored_columns"]
    assert result["written"][-1] == "my pets.cleaned.csv"


def test_spellings_change_only_on_request(run):
    save("pets.csv", [HEADER, *records([*GIVEN[:-1], "OWL "])])
    assert "'owl' = 'OWL '" in run(CLEAN).out
    assert read_dicts("out.csv")[-1]["kind"] == "OWL "
    run(f"{CLEAN} --unify-spelling")
    assert Path("out.csv").read_text() == as_text([HEADER, *records(TRUE)])
    assert read_dicts("out.changes.csv")[-1]["by"] == "spelling"


@pytest.mark.usefixtures("voting_on_tags")
@pytest.mark.parametrize("layout", ["columns", "delimited", "lists"])
def test_tags_are_cleaned_in_their_own_layout(run, layout):
    tags_of = {"cat": ["fur", "pet"], "dog": ["pet"], "owl": []}

    def write(name, kinds):
        frame = pd.DataFrame(records(), columns=HEADER).drop(columns="kind")
        tags = [tags_of[kind] for kind in kinds]
        if layout == "lists":
            return frame.assign(tags=tags).to_parquet(name)
        columns = {tag: ["yes" if tag in row else "no" for row in tags] for tag in ("fur", "pet")}
        columns = columns if layout == "columns" else {"tags": ["; ".join(row) for row in tags]}
        return frame.assign(**columns).to_csv(name, index=False)

    suffix, target = {
        "columns": ("csv", "fur pet"),
        "delimited": ("csv", "tags --tags ';'"),
        "lists": ("parquet", "tags"),
    }[layout]
    write(f"in.{suffix}", GIVEN)
    write(f"true.{suffix}", TRUE)
    run(f"clean in.{suffix} --target {target} -o out.{suffix}")
    if layout == "lists":
        assert list(map(set, pd.read_parquet("out.parquet")["tags"])) == [
            set(tags_of[kind]) for kind in TRUE
        ]
    else:  # a tag that is added goes last
        cleaned = Path("out.csv").read_text().replace("pet; fur", "fur; pet")
        assert cleaned == Path("true.csv").read_text()


def test_undeclared_tags_are_refused(run):
    save("pets.csv", [HEADER, *records(["cat|dog", *GIVEN[1:]])])
    assert "--tags '|'" in run(AUDIT, expect=3).err
    assert len(run(f"{AUDIT} --tags none --json").json["classes"]) == 4


def test_compare(run):
    compare = "compare pets.csv --target kind --model tree --folds 3 --repeats 1"
    result = run(f"{compare} --json").json
    assert list(result["options"]) == ["none", "default", "cprc"]
    assert result["options"]["cprc"]["gain"] > 0
    assert "Recommendation:" in run(f"{compare} --method cprc --time account").out
    assert "--time needs" in run(f"{compare} --time remark", expect=3).err
    assert "'accuracy'" in run(f"{compare} --scoring acuracy", expect=2).err


def test_demo_computes_its_figures(run):
    result = run("demo --noise 0.1 --json").json
    none, *cleaned = result["results"].values()
    assert none["errors_left"] == result["n_planted"] == pytest.approx(125, abs=1)
    for each in cleaned:
        assert each["errors_left"] < none["errors_left"] / 2 < each["errors_found"]
        assert each["test_accuracy"]["1-NN"] > none["test_accuracy"]["1-NN"]


def test_demo_writes_a_sample_with_errors_to_find(run):
    planted = run("demo --write sample.csv --json").json["n_planted"]
    run("clean sample.csv --target kind -o out.csv")
    assert len(pd.read_csv("out.changes.csv")) == pytest.approx(planted, rel=0.2)


@pytest.mark.parametrize(
    ("line", "code", "cause"),
    [
        ("audit pets.csv --target knid", 2, "The nearest names are: 'kind'"),
        (f"{AUDIT} --ignore hieght", 2, "The nearest names are: 'height'"),
        (f"{AUDIT} --threshold 50", 2, "from 0 to 1"),
        (f"{AUDIT} --threshold 0.9 --method cprc", 2, "does not apply"),
        (f"{AUDIT} --noise-rate 10", 2, "from 0 to 1"),
        (f"{AUDIT} --method pmlni", 2, "does not clean classes"),
        (f"{CLEAN} --sample-rows 50", 2, "apply to Parquet"),
        (f"{AUDIT} --report other.parquet", 2, "Name it other.html"),
        (f"{CLEAN} --report other.csv.gz", 2, "Name it other.html"),
        (f"{AUDIT} --groups Kind", 2, "another column than the labels"),
        (f"{AUDIT} --source kind", 2, "another column than the labels"),
        (f"{AUDIT} --blank cat dog owl", 3, "No row has a label"),
        (f"{AUDIT} --encoding latin-0", 2, "no encoding 'latin-0'"),
        ("audit . --target kind", 3, "only clean takes"),
        ("compare pets.csv -t kind --model tree --method cprc --scoring f1", 3, "f1_macro"),
        ("compare pets.csv -t height --model tree --scoring neg_log_loss", 3, "suits the target"),
        (f"{AUDIT} -o page.html", 2, "use --report"),
        (f"{CLEAN} --only-reviewed", 2, "needs --reviewed"),
        ("clean pets.csv --target kind -o out.xlsx", 2, "Name it out.csv"),
        ("demo --write pets.csv", 4, "Choose another name"),
        ("demo --write pets.xlsx", 2, "Name it pets.csv"),
        ("audit absent.csv --target kind", 3, "No such file"),
        ("audit old.xls --target kind", 3, "Save it as CSV"),
        ("audit pets.csv --target height --method cprc", 3, "continuous"),
        ("audit pets.csv --target height --noise-rate 0.1", 2, "does not apply to a target of num"),
        ("clean pets.csv --target height --action soft -o out.csv", 2, "numbers have none"),
    ],
)
def test_mistakes_get_a_code_and_a_remedy(run, line, code, cause):
    assert cause in run(line, expect=code).err


def test_a_file_past_the_limit_is_refused(run, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 100)
    assert "more than the limit" in run(AUDIT, expect=3).err


def test_the_parser_offers_every_kind():
    assert {*parser.KINDS, "annotators"} == set(KINDS)  # the last has an option of its own


def test_help_loads_no_library():
    code = "import sys, sklnoise.cli as c; c.parser.build_parser(); print(*sys.modules)"
    assert not {"numpy", "rich", "duckdb"} & set(python(code).stdout.split())


def test_csv_and_the_page_need_no_optional_package(run):
    optional = ("pandas", "polars", "pyarrow", "matplotlib", "openpyxl", "dask")
    python(
        "import sys, runpy; from importlib.machinery import PathFinder as P; find = P.find_spec;"
        f"P.find_spec = lambda name, *rest: None if name in {optional} else find(name, *rest);"
        f"sys.path.insert(0, {str(Path(files.__file__).parents[2])!r});"
        f"sys.argv[1:] = {CLEAN.split()} + ['--report', 'page.html'];"
        "runpy.run_module('sklnoise', run_name='__main__')"
    )
    assert [row["kind"] for row in read_dicts("out.csv")] == TRUE
    assert Path("page.html").exists()
