"""`--reference`: learn from one table, and judge another."""

import shlex
from pathlib import Path

import pandas as pd
import pytest

from sklnoise import LabelCleaner
from sklnoise.cli.parser import parse_arguments
from sklnoise.cli.session import open_session
from tests.cli.samples import GIVEN, TRUE, WRONG, read_dicts

BATCH = "today.csv --target kind --reference trusted.parquet"
FEATURES = ["weight", "height"]


@pytest.fixture
def today(run):
    """Thirty new rows, three with a wrong label, in other columns than the reference has."""
    pets = pd.read_csv("pets.csv")
    pets[FEATURES].assign(Kind=TRUE).to_parquet("trusted.parquet")
    today = pets[["kind", "account", "height", "weight"]][:30]
    today = today.assign(weight=today["weight"] + 0.05)
    today.to_csv("today.csv", sep=";", index=False)
    return today


def kinds(name="out.csv"):
    return pd.read_csv(name, sep=";")["kind"].tolist()


def test_the_command_judges_as_check_does_and_gates(run, today):
    trusted = pd.read_parquet("trusted.parquet")
    expected = LabelCleaner().fit(trusted[FEATURES], TRUE).check(today[FEATURES], today["kind"])
    found = run(f"audit {BATCH} --top 30 --json").json["suspects"]
    scores = [each["probability"] for each in sorted(found, key=lambda each: each["row"])]
    assert scores == pytest.approx(expected.noise_score, abs=1e-6)
    assert {each["row"] - 2 for each in found if each["flagged"]} == set(WRONG) & set(range(30))
    assert "--reference trusted.parquet" in run(f"audit {BATCH} --fail-above 0.2").out
    run(f"audit {BATCH} --fail-above 0.05", expect=6)


def test_the_gate_does_not_pass_a_batch_whose_feature_has_broken(run, today):
    today.assign(**{FEATURES[0]: today[FEATURES[0]] * 1000 + 5000}).to_csv("today.csv", index=False)
    assert FEATURES[0] in run(f"audit {BATCH} --fail-above 0.5", expect=7).out
    run(f"audit {BATCH} --fail-above 0.5 --ignore {FEATURES[0]}")


@pytest.mark.parametrize("action", ["relabel", "soft"])
def test_a_new_label_is_left_alone_and_one_that_the_batch_lacks_is_written(run, today, action):
    given = [kind.replace("cat", "dog") if row == 3 else kind for row, kind in enumerate(TRUE[:30])]
    batch = today.assign(kind=[given[0].replace("cat", "fox"), *given[1:]])
    batch[batch["kind"] != "cat"].to_csv("today.csv", sep=";", index=False)
    assert "'fox'" in run(f"clean {BATCH} --action {action} -o out.csv --report page.html").out
    assert kinds()[:4] == ["fox", "dog", "owl", "cat"]


def test_decisions_stand_in_a_sheet_and_on_the_page(run, today):
    run(f"audit {BATCH} --sheet sheet.csv")
    sheet = pd.read_csv("sheet.csv")
    sheet[sheet["row"] == 2].assign(decision="keep").to_csv("sheet.csv", index=False)
    session = open_session(parse_arguments(shlex.split(f"review {BATCH} --sheet sheet.csv")))
    (suspect,) = (each for each in session.report.suspects if each.position == 13)
    session.decide(suspect, "fox", new=True)
    session.finish()
    assert kinds("today.cleaned.csv") == [GIVEN[0], *TRUE[1:13], "fox", *TRUE[14:30]]
    assert [each["by"] for each in read_dicts("today.cleaned.changes.csv")] == ["review", "cleaner"]


def test_a_column_that_only_one_table_has(run, today):
    today.drop(columns="height").to_csv("today.csv", index=False)
    assert "'height'" in run(f"audit {BATCH}", expect=3).err
    run(f"audit {BATCH} --ignore height account")
    assert "There is no column" in run(f"audit {BATCH} --ignore nothing", expect=2).err


def test_the_named_encoding_and_separator_apply_to_the_reference_too(run, today):
    spelt, saved = {"cat": "ch\xe8vre"}, {"sep": ":", "index": False, "encoding": "cp1252"}
    today.replace(spelt).to_csv("today.csv", **saved)
    pd.read_parquet("trusted.parquet").replace(spelt).to_csv("trusted.csv", **saved)
    line = "audit today.csv -t kind --encoding cp1252 --separator : --reference trusted.csv"
    result = run(f"{line} --json").json
    assert (len(result["classes"]), result["n_flagged"]) == (3, 3)


@pytest.mark.usefixtures("today")
@pytest.mark.parametrize(
    ("line", "code", "cause"),
    [
        ("clean today.csv -t kind --reference pets.csv -o pets.csv", 4, "is an input"),
        ("audit today.csv -t kind --reference pets.csv -o pets.csv", 4, "is an input"),
        ("audit today.csv -t kind --reference absent.csv", 3, "reference absent.csv"),
        ("audit today.csv -t account --reference trusted.parquet", 2, "reference trusted.parquet"),
        (f"audit {BATCH} --method cprc", 3, "cannot judge one table by another"),
        (f"audit {BATCH} --source account", 2, "--ignore"),
        ("clean . -t kind --reference pets.csv -o out", 2, "--reference applies to one file"),
    ],
)
def test_mistakes_with_a_reference(run, line, code, cause):
    before = Path("pets.csv").read_bytes()
    assert cause in run(line, expect=code).err
    assert Path("pets.csv").read_bytes() == before
