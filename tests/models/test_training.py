"""The whole recipe at a tiny effort, on a slice of the real records."""

import os
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import numpy as np
import pandas as pd
import pytest
import torch
from distributed import Client
from typer.testing import CliRunner

import engine
from engine.bundle import load_bundle, write_bundle
from engine.cli import app
from engine.data.cleaning import DISTINCT, apply_steps
from engine.data.families import ALL_OXIDES
from engine.data.glasses import load_sciglass
from engine.data.splits import is_test
from engine.models.atlas_training import Effort
from engine.models.progress import with_progress
from engine.models.trainer import Schedule
from engine.studies import atlas as atlas_study
from engine.studies.accuracy import accuracy_tables
from engine.studies.atlas import build_atlas
from engine.studies.held_out import split_hold_out
from engine.studies.jobs import Job, run_jobs
from engine.studies.run import Run
from engine.studies.scores import POOLED, interval_score

SMALL = Schedule(width=48, depth=1, epochs=4, batch_size=256, rate=0.01)
TINY = Effort(folds=2, scout=SMALL, teachers=1, teacher=SMALL, variations=0.2, student=SMALL, widths=SMALL)


def some_records():
    everything = load_sciglass()
    return everything.take(everything.records["table"].to_numpy() % 14 == 0)


build_tiny = partial(build_atlas, load=some_records, efforts={"quick": TINY})


def test_a_held_out_model_learns_and_its_intervals_hold(tmp_path):
    write_bundle(tmp_path, {"atlas": build_tiny(Run(), split_hold_out("new-publication"))})
    bundle, distinct = load_bundle(tmp_path), apply_steps(some_records(), DISTINCT)
    test = distinct.take(is_test(distinct, "new-publication"))
    tables = accuracy_tables(bundle, {"teacher": bundle.table("atlas.teacher")}, test)

    errors = tables["errors"].set_index(["family", "property", "model"])["mae"].sort_index()
    assert errors[ALL_OXIDES, "density"].max() < 0.35 * test.records["density"].std()
    assert (
        0.9 < tables["coverage"].set_index(["group", "property"]).at[(ALL_OXIDES, POOLED), "coverage"] < 0.99
    )
    assert bundle.table("atlas.cleaning_counts")["step"].str.startswith("Held out").any()
    assert not bundle.private


def test_the_command_trains_on_a_teams_table_and_marks_the_bundle(tmp_path, monkeypatch):
    monkeypatch.setattr(atlas_study, "build_atlas", build_tiny)
    lines = [f"{60 + extra},{40 - extra},{700 + extra}" for extra in range(4)]
    (tmp_path / "ours.csv").write_text("\n".join(["CaO (mol%),MgO (mol%),Tg (°C)", *lines]), encoding="utf-8")
    arguments = [
        "train",
        "--data",
        str(tmp_path / "ours.csv"),
        "--effort",
        "quick",
        "--out",
        str(tmp_path / "ours"),
    ]
    result = CliRunner().invoke(app, arguments)

    assert result.exit_code == 0, result.output
    assert load_bundle(tmp_path / "ours").private
    ours = engine.predict("61CaO-39MgO", basis="mol", bundle=tmp_path / "ours").iloc[0]
    assert (ours["tg_support"], ours["glass_nearby"]) == ("good", True)


def test_the_command_refuses_a_used_folder_before_it_trains(tmp_path):
    (tmp_path / "thesis.tex").touch()
    result = CliRunner().invoke(app, ["train", "--out", str(tmp_path)])
    assert (result.exit_code, "thesis.tex" in result.output) == (2, True)


def test_the_interval_score_is_width_plus_forty_times_the_miss():
    measured, low, high = pd.Series([1.0, 5.0]), pd.Series([0.0, 0.0]), pd.Series([2.0, 4.0])
    assert interval_score(measured, low, high) == pytest.approx(np.mean([2, 4 + 40]))


def test_a_progress_bar_starts_no_thread(capsys):
    before = set(threading.enumerate())
    assert [set(threading.enumerate()) - before for _ in with_progress(range(2), "Scouts")] == [set(), set()]
    assert "100%" in capsys.readouterr().err


def test_a_cluster_that_loses_a_worker_gives_the_local_bundle(tmp_path, monkeypatch):
    def make():  # nested, so that it travels to the workers by value
        (tmp_path / f"{os.getpid()}.started").touch()
        torch.set_num_threads(1)
        everything = load_sciglass()
        return build_atlas(
            Run(device="cpu"),
            load=lambda: everything.take(everything.records["table"].to_numpy() % 14 == 0),
            efforts={"quick": TINY},
        )

    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{probe.getsockname()[1]}"
    monkeypatch.setenv("DASK_TEMPORARY_DIRECTORY", str(tmp_path))
    monkeypatch.setenv("DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED", "False")  # as docs/models.md advises

    with ThreadPoolExecutor() as threads, ExitStack() as processes:

        def start(role, *arguments):
            command = [sys.executable, "-m", f"distributed.cli.dask_{role}", "--no-dashboard", *arguments]
            process = processes.enter_context(
                subprocess.Popen([*command, "--dashboard-address", "127.0.0.1:0"])
            )
            processes.callback(process.kill)
            return process

        start("scheduler", "--host", address)
        options = ("--no-nanny", "--nthreads", "1", "--host", "127.0.0.1")
        workers = {
            str(worker.pid): worker for worker in (start("worker", address, *options) for _ in range(2))
        }
        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        running = threads.submit(run_jobs, [Job(tmp_path / "cluster", "atlas", make)], address)
        deadline = time.monotonic() + 120
        while (
            not (started := list(tmp_path.glob("*.started")))
            and not running.done()
            and time.monotonic() < deadline
        ):
            time.sleep(0.1)
        workers[started[0].stem].kill()
        running.result(timeout=300)

    assert {path.stem for path in tmp_path.glob("*.started")} == set(workers)
    threads_before = torch.get_num_threads()
    run_jobs([Job(tmp_path / "local", "atlas", make)])
    torch.set_num_threads(threads_before)
    assert load_bundle(tmp_path / "cluster").version == load_bundle(tmp_path / "local").version
