"""`--source` and `--annotators`."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

from sklnoise import ConsensusCleaner, LabelCleaner
from tests.cli.samples import TRUE, N, read_dicts

FEATURES, WHO = ["weight", "height"], ["ann", "bob", "cy"]
FORMATS = {
    "csv": (partial(pd.DataFrame.to_csv, index=False), pd.read_csv),
    "parquet": (pd.DataFrame.to_parquet, pd.read_parquet),
    "xlsx": (partial(pd.DataFrame.to_excel, index=False), pd.read_excel),
    "jsonl": (
        partial(pd.DataFrame.to_json, orient="records", lines=True),
        partial(pd.read_json, lines=True),
    ),
}


def test_a_source_reaches_the_cleaner_and_is_no_feature(run):
    table = pd.read_csv("pets.csv")[[*FEATURES, "kind"]]
    table = table.assign(branch=np.where(np.arange(N) % 13, "north", "south"))
    table.to_csv("in.csv", index=False)
    expected = LabelCleaner().fit(table[FEATURES], table["kind"], sources=table["branch"])
    found = run(f"audit in.csv -t kind --source branch --top {N} --json").json["suspects"]
    scores = [each["probability"] for each in sorted(found, key=lambda each: each["row"])]
    assert scores == pytest.approx(expected.noise_score_, abs=1e-6)
    assert "--source branch" in run("audit in.csv -t kind --source branch").out


def test_compare_gives_the_sources_to_the_cleaners_that_take_them(run, monkeypatch):
    seen, clean = [], LabelCleaner._clean

    def spy(self, table):
        seen.append(len(table.rows.sources.names))
        return clean(self, table)

    monkeypatch.setattr(LabelCleaner, "_clean", spy)
    pd.read_csv("pets.csv").assign(branch=["north", "south"] * (N // 2)).to_csv("in.csv")
    line = "compare in.csv -t kind --source branch --model tree --folds 2 --repeats 1 --json"
    assert list(run(line).json["options"]) == ["none", "default", "cprc"]
    assert seen == [2, 2]


@pytest.fixture
def table(run):
    """Ann is right, two others outvote her in row 0, and nobody answered the last row."""
    rng, true = np.random.default_rng(0), np.array([f'{kind}, "tame"' for kind in TRUE], object)
    answers = {who: np.where(rng.random(N) < 0.2, np.roll(true, 1), true) for who in WHO[1:]}
    answers = pd.DataFrame({"ann": true} | answers)
    answers.loc[0, WHO[1:]] = true[1]
    answers.loc[N - 1] = None
    return pd.read_csv("pets.csv")[FEATURES].join(answers)


@pytest.mark.parametrize("suffix", FORMATS)
def test_the_consensus_goes_in_a_new_column(run, table, suffix):
    write, read = FORMATS[suffix]
    write(table, f"in.{suffix}")
    result = run(f"clean in.{suffix} --annotators {' '.join(WHO)} -o out.{suffix} --json").json
    cleaned = read(f"out.{suffix}")
    consensus = cleaned.pop("consensus")
    assert cleaned.equals(read(f"in.{suffix}"))
    expected = ConsensusCleaner().fit(table[FEATURES][:-1], table[WHO][:-1]).labels_
    assert consensus[:-1].tolist() == expected.tolist()
    assert consensus.isna().sum() == result["n_blank"] == 1
    first, *_ = log = read_dicts("out.changes.csv")
    assert (first["column"], first["given"], first["new"]) == (
        "consensus",
        table.bob[0],
        table.ann[0],
    )
    assert len(log) == result["n_relabelled"]
    again = run(f"clean out.{suffix} --annotators {' '.join(WHO)} -o more.{suffix}", expect=3)
    assert "consensus already" in again.err


def test_answers_alone_can_be_reviewed(run, table):
    table[WHO].to_csv("in.csv", index=False)
    printed = run(f"audit --sheet sheet.csv --annotators {' '.join(WHO)} in.csv").out
    sheet = pd.read_csv("sheet.csv")[:2].assign(decision=["new: fox", "drop"])
    assert sheet["cause"].str.contains("ann").all()
    sheet.to_csv("sheet.csv", index=False)
    assert run(printed.splitlines()[-1].replace("sklnoise", "") + " --json").json["n_dropped"] == 1
    assert (pd.read_csv("in.cleaned.csv")["consensus"] == "fox").sum() == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "is required"),
        ("--annotators kind seen --target kind", "not allowed"),
        ("--annotators kind seen --tags ;", "--tags does not apply"),
        ("--annotators kind seen --method cprc", "does not clean annotators"),
        ("--target kind --source seen --method cprc", "CPRC cannot use sources"),
    ],
)
def test_options_that_do_not_go_together(run, options, cause):
    assert cause in run(f"audit pets.csv {options}", expect=2).err
