"""What `sklnoise review` does behind its page."""

import errno
import os
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sklnoise._core.errors import InputError
from sklnoise.cleaners.default import estimator
from sklnoise.cli.parser import parse_arguments
from sklnoise.cli.session import open_session
from tests.cli.samples import GIVEN, HEADER, TRUE, read_dicts, records, save


@pytest.fixture
def start(run):
    def start(options="--sheet sheet.csv --method cprc"):
        session = open_session(parse_arguments(shlex.split(f"review pets.csv -t kind {options}")))
        return session, {each.position: each for each in session.report.ranked(999)}

    return start


def labels(session):
    return {each.position: each.label for each in session.decisions()}


def test_decisions_are_on_disk_at_once_and_the_next_run_resumes(start):
    session, suspects = start()
    for row, label in {0: "dog", 13: "dog", 26: "dog", 39: None}.items():
        assert session.decide(suspects[row], label) == (row, None, GIVEN[row], label)
    words = [line["decision"] for line in read_dicts("sheet.csv")]
    assert words == ["keep", "accept", "label: dog", "drop"]
    resumed, left = start()
    assert resumed.decisions() == session.decisions()
    assert set(suspects) - set(left) == {0, 13, 26, 39}


def test_it_ends_in_the_file_that_clean_writes(start, run):
    session, suspects = start("--action drop")
    session.decide(suspects[0], "dog")
    session.decide(suspects[13], "fox", new=True)
    assert "Wrote pets.cleaned.csv" in "".join(session.finish())
    run("clean pets.csv -t kind --action drop --reviewed pets.review.csv -o out.csv")
    for ours, theirs in (
        ("pets.cleaned.csv", "out.csv"),
        ("pets.cleaned.changes.csv", "out.changes.csv"),
    ):
        assert Path(ours).read_bytes() == Path(theirs).read_bytes()
    assert read_dicts("out.csv")[13]["kind"] == "fox"


def test_new_answers_do_not_run_the_models_again(start, monkeypatch):
    calls, stage = [], estimator._STAGES["classes"]

    def counted(*args, **kwargs):
        calls.append(1)
        return stage(*args, **kwargs)

    counted.__wrapped__ = stage
    monkeypatch.setitem(estimator._STAGES, "classes", counted)
    session, suspects = start("")
    session.decide(suspects[0], "cat")
    assert session.refit().n_flagged == 5
    assert len(calls) == 1


@pytest.mark.parametrize("seed", range(3))
def test_any_run_of_decisions_and_undoings_reads_back(start, seed):
    names = {"cat": "drop", "dog": "yes", "owl": "=keep"}
    save("pets.csv", [HEADER, *records([names[kind] for kind in GIVEN])])
    (session, suspects), rng, states = start(), np.random.default_rng(seed), [{}]
    for _ in range(40):
        if rng.random() < 0.3:
            assert (session.undo() is None) == (len(states) == 1)
            states = states[:-1] or [{}]
        else:
            row, label = int(rng.integers(6)), rng.choice([*names.values(), "fox", None])
            session.decide(suspects[row], label, new=True)
            states.append(states[-1] | {row: label})
            assert session.decisions()[-1].position == row
        assert labels(session) == states[-1]
    assert labels(start()[0]) == states[-1]


def test_a_new_class_must_be_asked_for(start):
    session, suspects = start()
    with pytest.raises(InputError, match="'cta' is not"):
        session.decide(suspects[0], "cta")
    assert not Path("sheet.csv").exists()


def test_a_sheet_from_a_spreadsheet_counts_and_keeps_its_own_columns(start, run):
    run("audit pets.csv -t kind --method cprc --top 3 --sheet sheet.csv")
    sheet = pd.read_csv("sheet.csv", dtype=str, keep_default_na=False).drop(columns="height")
    sheet = sheet.assign(decision=["accept", "", ""], why=["a\nb", '\xe9; "so"', ""]).iloc[:, ::-1]
    sheet.to_csv("sheet.csv", sep=";", index=False)
    Path("sheet.csv").chmod(0o640)
    mode, (first, second, _) = Path("sheet.csv").stat().st_mode, sheet["row"].astype(int) - 2
    session, suspects = start()
    other = next(row for row in suspects if str(row + 2) not in set(sheet["row"]))
    session.decide(suspects[second], None)
    session.decide(suspects[other], None)
    assert labels(session) == {first: sheet["suggested"][0], second: None, other: None}
    saved = pd.read_csv("sheet.csv", sep=";", dtype=str, keep_default_na=False)
    assert saved[:3].equals(sheet.assign(decision=["accept", "drop", ""]))
    assert saved["weight"][3] == records()[other][1]
    assert Path("sheet.csv").stat().st_mode == mode


def test_a_sheet_that_changed_underneath_is_read_again_and_not_overwritten(start):
    session, suspects = start()
    session.decide(suspects[0], "cat")
    edited = Path("sheet.csv").read_bytes().replace(b'"accept"', b'"keep"')
    for attempt in (lambda: session.decide(suspects[13], None), session.undo, session.finish):
        Path("sheet.csv").write_bytes(edited := edited + b"\n")
        with pytest.raises(InputError, match="Another program changed"):
            attempt()
        assert Path("sheet.csv").read_bytes() == edited
    session.decide(suspects[13], None)
    assert labels(session) == {0: "dog", 13: None}

    Path("sheet.csv").write_bytes(spoilt := edited.replace(b'"keep"', b'"kepe"'))
    for _ in range(2):
        with pytest.raises(InputError, match="'kepe' is not"):
            session.decide(suspects[26], None)
    assert Path("sheet.csv").read_bytes() == spoilt

    Path("sheet.csv").unlink()
    with pytest.raises(InputError, match="deleted"):
        session.decide(suspects[26], None)
    session.decide(suspects[26], None)
    assert labels(start()[0]) == {0: "dog", 13: None, 26: None}


def test_a_full_disk_loses_nothing(start, monkeypatch):
    def refuse(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    session, suspects = start()
    session.decide(suspects[0], "cat")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", refuse)
        with pytest.raises(InputError, match=r"not saved.*No space left"):
            session.decide(suspects[13], "dog")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
    assert labels(session) == {0: "cat"}
    session.decide(suspects[13], "dog")


def test_other_sheets_count_and_are_never_contradicted(start):
    first, suspects = start()
    first.decide(suspects[0], "cat")
    second, _ = start("--method cprc --reviewed sheet.csv --sheet next.csv --only-reviewed")
    with pytest.raises(InputError, match="conflict"):
        second.decide(suspects[0], "owl")
    second.decide(suspects[13], "dog")
    second.finish()
    assert [row["kind"] for row in read_dicts("pets.cleaned.csv")] == TRUE[:14] + GIVEN[14:]


@pytest.mark.usefixtures("voting_on_tags")
def test_tags_are_decided_cell_by_cell(start):
    save("pets.csv", [HEADER, *records([f"{kind};pet" for kind in GIVEN])])
    session, _ = start("--tags ';' --only-reviewed")
    for suspect in session.report.suspects:
        if suspect.position == 0:
            session.decide(suspect, "present")
    assert sorted(session.decisions()) == [
        (0, "cat", "absent", "present"),
        (0, "dog", "present", "present"),
    ]
    session.finish()
    assert read_dicts("pets.cleaned.csv")[0]["kind"] == "dog;pet;cat"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--sheet pets.csv -o out.csv", "is an input"),
        ("--sheet a.xlsx", "pass it as --reviewed"),
        ("--sheet a.csv -o a.csv", "two outputs"),
        ("--sheet pets.cleaned.csv -o out.csv", "not a review sheet"),
        ("", "pets.cleaned.csv exists"),
    ],
)
def test_no_other_file_is_put_at_risk(start, options, cause):
    save("pets.cleaned.csv", [HEADER, *records()])
    with pytest.raises(InputError, match=cause):
        start(options)
