import errno
import io
import os
import re
import socket
import threading
from contextlib import contextmanager
from urllib.parse import urlsplit

import pandas as pd
import pytest

from sklnoise import InputError
from sklnoise.cli.parser import parse_arguments
from sklnoise.cli.sample import sample_table
from sklnoise.cli.session import open_session
from sklnoise.review.progress import Progress
from sklnoise.review.server import Site, serve
from tests.cleaners.regression.cases import weights
from tests.review.tables import TRUE, pets, tagged

ORIGIN = "http://127.0.0.1:8000"


class Reviewer:
    """Presses the page's buttons, with no browser or socket."""

    def __init__(self, frame, *options):
        frame.to_csv("in.csv", index=False)
        arguments = ["review", "in.csv", "--target", "kind", "--sheet", "sheet.csv", *options]
        self.session = open_session(parse_arguments(arguments))
        self.progress = Progress(self.session)
        self.site = Site(self.progress, "in.csv", 8000)
        self.client, self.query = self.site.app.test_client(), urlsplit(self.site.address).query
        self.html = self.client.get(self.site.address).text

    @property
    def suspect(self):
        return self.progress.question.case.suspect

    def send(self, action, value="", **changes):
        turn = re.search('data-turn="(.*?)"', self.html)[1]
        request = {"data": {"tab": 1, "turn": turn, "value": value}, "headers": {"Origin": ORIGIN}}
        return self.client.post(f"{ORIGIN}/{action}?{self.query}", **request | changes)

    def press(self, action, value=""):
        reply = self.send(action, value).json
        self.html = reply["question"] + reply["status"]
        return reply["problem"]

    @contextmanager
    def learning(self):
        """Learn from what is pressed inside, and wait for that at the end."""
        thread = threading.Thread(target=self.progress.learn)
        thread.start()
        try:
            yield
            while self.progress.is_learning:
                thread.join(0.01)
        finally:
            self.progress.close()
            thread.join()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def reviewer():
    return Reviewer(pets())


def test_rows_come_in_the_cleaners_order_and_none_twice(reviewer):
    expected, asked = reviewer.session.report.cleaner.to_review(25).tolist(), []
    for action in ["choose", "skip", "drop", "choose", "choose"] * 5:
        asked.append(reviewer.suspect.position)
        assert not reviewer.press(action, "0")
    assert asked == expected
    assert "20 decisions" in reviewer.html
    assert "0 corrected, 15 kept, 5 dropped" in reviewer.html


def test_the_cleaner_learns_and_says_when_to_stop(reviewer):
    with reviewer.learning():
        for _ in range(60):
            assert not reviewer.press("type", TRUE[reviewer.suspect.position])
    assert reviewer.session.report.estimate.n_reviewed == 60
    assert "good time to finish" in reviewer.client.get(f"{ORIGIN}/status?{reviewer.query}").text


def test_a_possible_source_is_pointed_out_and_a_named_one_is_shown_with_its_rows():
    frame = pd.read_csv(io.StringIO(sample_table(0)[0]))
    unaware = Reviewer(frame)
    assert "where clinic is Harbour" in unaware.html
    assert "<code>--source clinic</code>" in unaware.html
    unaware.press("choose", "1")

    told, shown = Reviewer(frame, "--source", "clinic"), set()
    assert "1 decision<" in told.html
    assert "--source" not in told.html
    for _ in range(25):
        rate = re.search(r"Its source, Harbour, errs on about (\d+)%", told.html)
        assert bool(rate) == (frame["clinic"][told.suspect.position] == "Harbour")
        shown.add(rate and int(rate[1]))
        told.press("skip")
    (rate,) = shown - {None}
    assert None in shown
    assert rate == pytest.approx(35, abs=10)


def test_undo_goes_back_through_decisions_and_skips(reviewer):
    asked = []
    for action in ("choose", "skip", "drop"):
        asked.append(reviewer.suspect)
        reviewer.press(action, "1")
    for suspect in reversed(asked):
        assert not reviewer.press("undo")
        assert reviewer.suspect == suspect
    assert not reviewer.session.decisions()
    assert "Nothing more can be undone" in reviewer.press("undo")


def test_another_tag_of_the_row_can_be_changed_first():
    reviewer = Reviewer(tagged(), "--tags", ";")
    suspect, other = reviewer.suspect, reviewer.progress.question.choices[2]
    reviewer.press("choose", "2")
    assert reviewer.suspect == suspect
    assert f"You marked {other.suspect.tag} as {other.label}" in reviewer.html
    reviewer.press("choose", "1")
    assert {(each.position, each.tag, each.label) for each in reviewer.session.decisions()} == {
        (suspect.position, suspect.tag, suspect.suggested),
        (suspect.position, other.suspect.tag, other.label),
    }


def test_a_number_is_typed():
    X, true = weights(200)
    reviewer = Reviewer(pd.DataFrame(X).assign(kind=true))
    assert "expected" in reviewer.html
    assert "heavy" in reviewer.press("type", "heavy")
    with reviewer.learning():
        assert not reviewer.press("type", "71.25")
    assert [each.label for each in reviewer.session.decisions()] == [71.25]
    assert reviewer.session.report.estimate.n_corrected == 1


def test_the_end_of_the_table_is_said():
    reviewer = Reviewer(pets()[:15], "--method", "cprc")
    for _ in range(15):
        reviewer.press("skip")
    assert "No row is left" in reviewer.html
    assert "out of date" in reviewer.press("drop")


def test_an_answer_that_is_sent_twice_counts_once(reviewer):
    assert not reviewer.send("choose", "1").json["problem"]
    assert "not saved" in reviewer.send("choose", "1").json["problem"]
    assert len(reviewer.session.decisions()) == 1


def test_a_full_disk_is_said_and_the_row_stays(reviewer, monkeypatch):
    def refuse(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    suspect = reviewer.suspect
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", refuse)
        assert "No space left" in reviewer.press("choose", "1")
    assert (reviewer.suspect, reviewer.session.decisions()) == (suspect, [])
    assert not reviewer.press("choose", "1")


def test_a_sheet_that_changed_underneath_is_said_and_counts(reviewer):
    reviewer.press("choose", "0")
    pd.read_csv("sheet.csv").assign(decision="drop").to_csv("sheet.csv", index=False)
    assert "Another program changed" in reviewer.press("choose", "0")
    assert "0 corrected, 0 kept, 1 dropped" in reviewer.html
    assert "Nothing more can be undone" in reviewer.press("undo")


def test_a_failure_to_learn_is_shown_and_loses_nothing(reviewer, monkeypatch):
    def refuse():
        raise InputError("One class is left.")

    monkeypatch.setattr(reviewer.session, "refit", refuse)
    with reviewer.learning():
        reviewer.press("drop")
    assert not reviewer.press("choose", "0")
    assert "One class is left." in reviewer.html
    assert len(reviewer.session.decisions()) == 2


def test_only_the_page_itself_is_answered(reviewer):
    get = reviewer.client.get
    for query in ("", "?token=", "?token=é", "?ticket=", f"?{reviewer.query[:-1]}"):
        assert get(f"{ORIGIN}/{query}").status_code == 403
        assert reviewer.client.post(f"{ORIGIN}/finish{query}", data={"tab": 1}).status_code == 403
    assert get(reviewer.site.address, headers={"Host": "other.test:8000"}).status_code == 403
    for origin in ("http://other.test", "http://127.0.0.1:8001", "null"):
        assert reviewer.send("drop", headers={"Origin": origin}).status_code == 403
    assert not reviewer.session.decisions()
    assert get(reviewer.site.invitation).location == reviewer.site.address
    assert get(reviewer.site.invitation).status_code == 403
    assert get(reviewer.site.address).headers["Cache-Control"] == "no-store"


def test_a_port_in_use_is_refused(reviewer):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="port"):
        serve(reviewer.session, title="", port=taken.getsockname()[1], open_browser=False)
