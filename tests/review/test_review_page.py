"""`sklnoise review`, as a person uses it: the real command, in a real browser, by keyboard."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sklnoise
from sklnoise.cli import main
from tests.review.tables import SCRIPT, TRUE, pets

ARGUMENTS = ["in.csv", "--target", "kind"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@contextmanager
def reviewing(page):
    command = [sys.executable, "-m", "sklnoise", "review", *ARGUMENTS, "--no-browser"]
    command += ["--sheet", "sheet.csv", "-o", "out.csv"]
    env = os.environ | {"PYTHONPATH": str(Path(sklnoise.__file__).parents[1])}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as process:
        try:
            page.goto(next(line for line in process.stdout if "http://127.0.0.1" in line).strip())
            yield process
        finally:
            process.kill()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        page.wait_for_selector("main:not([aria-busy=true])")


def position(page):
    return int(re.search(r"\d+", page.inner_text("h2"))[0]) - 2  # the header is row 1


def decisions():
    sheet = pd.read_csv("sheet.csv").dropna(subset="decision")
    return dict(zip(sheet["row"] - 2, sheet["decision"], strict=True))


def test_a_review_survives_a_kill_and_ends_in_the_file_that_clean_writes(tabs):
    pets().to_csv("in.csv", index=False)
    page, addresses, made = tabs.new_page(), [], {}
    page.on("request", lambda request: addresses.append(request.url))
    with reviewing(page) as process:
        assert SCRIPT in page.inner_text(".beside")
        for key, word in (("k", "keep"), ("A", "accept"), ("d", "drop")):
            made[position(page)] = word
            press(page, key)
            assert decisions() == made
        row = position(page)
        press(page, "a", "u", "s", "u", "Control+k")
        assert (position(page), decisions()) == (row, made)

        second = tabs.new_page()
        second.goto(page.url)
        press(page, "k")
        assert "another tab" in page.inner_text("#problem")
        process.kill()
        process.wait()
        press(second, "k")
        assert "Run the same command" in second.inner_text("#problem")
        assert decisions() == made

    # Meanwhile, in a spreadsheet, the first two are put right.
    sheet = pd.read_csv("sheet.csv")
    sheet.loc[:1, "decision"] = TRUE[sheet["row"][:2] - 2]
    sheet[::-1].to_csv("sheet.csv", index=False, sep=";")
    with reviewing(page) as process:
        assert "3 decisions" in page.inner_text("aside")
        row = position(page)
        assert row not in made
        press(page, "o", *"fox", "Enter")
        assert "3 decisions" in page.inner_text("aside")
        press(page, "Enter")
        page.wait_for_selector("aside section:not([data-learning])")
        assert page.is_hidden("#problem")
        press(page, "f", "Escape", "f", "Enter")
        assert "Wrote out.csv" in page.inner_text("main")
        assert process.wait(60) == 0
    expected = pd.Series(TRUE).where(np.arange(len(TRUE)) != row, "fox").drop(list(made)[2])
    assert pd.read_csv("out.csv")["kind"].tolist() == expected.tolist()
    assert main(["clean", *ARGUMENTS, "--reviewed", "sheet.csv", "-o", "again.csv"]) == 0
    assert Path("again.csv").read_bytes() == Path("out.csv").read_bytes()
    assert page.title() == "Review: in.csv"
    assert all(address.startswith("http://127.0.0.1:") for address in addresses)


def test_many_classes_columns_and_words_fit_a_narrow_dark_screen(tabs):
    rng, codes = np.random.default_rng(0), np.arange(160) % 40
    frame = pd.DataFrame(rng.normal(2 * rng.normal(size=(40, 200))[codes]).round(1))
    frame["story"] = [
        f"topic{code} {'x' * 300} {f'line {at} ' * 800}" for at, code in enumerate(codes)
    ]
    frame.assign(kind=[f"class {code}" for code in codes]).to_csv("in.csv", index=False)
    page = tabs.new_page()
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    with reviewing(page):
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 24, 30)"
        assert page.locator(".beside tbody tr").count() == 201
        assert "the first 5,000 of" in page.inner_text(".passage")
        row = position(page)
        label = "class 2" if codes[row] == 1 else "class 1"  # "class 12" matches as well
        press(page, "o", *label, "Enter")
        assert f"to {label}. Saved." in " ".join(page.inner_text(".last").split())
        label = page.inner_text("[data-key='2']").split("\n")[0]
        press(page, "2")
        assert re.search(r"class \d+", label)[0] in list(decisions().values())[-1]
