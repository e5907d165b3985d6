"""`sklnoise clean FOLDER`. It lives here to share the cluster."""

import json
import socket

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

from sklnoise.cli import main
from tests.distributed.doubles import table

TABLE, TRUE = table()


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    given = TABLE.assign(label=TABLE["label"].mask(TABLE["id"] == 1, "N/A"), site="north")
    dd.from_pandas(given, npartitions=3).to_parquet("in")


def clean(*options, source="in", output="out"):
    return main(["clean", source, "-t", "Label", "-o", output, "--sample-rows", "300", *options])


def test_a_folder_is_cleaned_on_local_threads(capsys):
    assert clean("--ignore", "ID") == 0
    cleaned, changes = pd.read_parquet("out"), pd.read_parquet("out.changes")
    assert cleaned["label"][1] == "N/A"
    assert np.sum(cleaned["label"] != TRUE) <= 3
    assert len(changes) == np.sum(cleaned["label"] != TABLE["label"]) - 1
    printed = capsys.readouterr().out
    assert f"Wrote out: 600 rows read, {len(changes)} labels flagged" in printed
    assert "Left out the column 'site'" in printed


def test_a_scheduler_gives_the_same_result(cluster, capsys):
    done = cluster.scheduler.n_tasks
    with dask.config.set(scheduler=None):
        assert clean("--scheduler", cluster.scheduler_address, "--action", "drop", "--json") == 0
    assert cluster.scheduler.n_tasks > done
    result = json.loads(capsys.readouterr().out)
    assert (result["n_rows"], result["n_blank"]) == (600, 1)
    assert len(pd.read_parquet("out")) == 600 - result["n_flagged"] < 550
    assert clean("--action", "drop", output="local") == 0
    pd.testing.assert_frame_equal(pd.read_parquet("out"), pd.read_parquet("local"))


def test_an_address_where_no_scheduler_listens(capsys):
    with (
        socket.socket() as reserved,
        dask.config.set({"distributed.comm.timeouts.connect": "0.1s"}),
    ):
        reserved.bind(("127.0.0.1", 0))
        assert clean("--scheduler", f"tcp://127.0.0.1:{reserved.getsockname()[1]}") == 2
    assert "No Dask scheduler answers" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "paths", "code", "message"),
    [
        (["--method", "cprc"], {}, 2, "needs all the rows on one machine"),
        (["--report", "page.html"], {}, 2, "--report applies to one file"),
        (["--action", "soft"], {}, 2, "--action soft applies to one file"),
        (["--kind", "tags"], {}, 2, "got tags in 1"),
        (["--groups", "sight"], {}, 2, "nearest names are: 'site'"),
        ([], {"source": "nowhere"}, 3, "does not exist"),
        ([], {"output": "in/out"}, 4, "overlaps"),
        ([], {"source": "in/part.0.parquet", "output": "in/part.1.parquet"}, 4, "already exists"),
    ],
)
def test_refusals(capsys, options, paths, code, message):
    assert clean(*options, **paths) == code
    assert message in capsys.readouterr().err
