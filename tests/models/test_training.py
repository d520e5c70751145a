"""The whole recipe at a tiny effort, on a slice of the real records."""

import numpy as np
import pandas as pd
import pytest
import torch
from typer.testing import CliRunner

import engine
from engine.bundle import load_bundle, write_bundle
from engine.cli import app
from engine.data import glasses as snapshot
from engine.data.cleaning import DISTINCT, apply_steps
from engine.data.families import ALL_OXIDES
from engine.data.splits import is_test
from engine.models import atlas_training
from engine.models.atlas_training import Effort
from engine.models.trainer import Schedule
from engine.studies.accuracy import POOLED, accuracy_tables
from engine.studies.atlas import build_atlas
from engine.studies.held_out import split_hold_out
from engine.studies.scores import interval_score

SMALL = Schedule(width=48, depth=1, epochs=4, batch_size=256, rate=0.01)
TINY = Effort(folds=2, scout=SMALL, teachers=1, teacher=SMALL, variations=0.2, student=SMALL, widths=SMALL)
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


@pytest.fixture(scope="module")
def records():
    everything = snapshot.load_sciglass()
    return everything.take(everything.records["table"].to_numpy() % 14 == 0)


def test_a_held_out_model_learns_and_its_intervals_hold(records, tmp_path):
    write_bundle(
        tmp_path, {"atlas": build_atlas(records, TINY, DEVICE, 0, split_hold_out("new-publication"))}
    )
    bundle, distinct = load_bundle(tmp_path), apply_steps(records, DISTINCT)
    test = distinct.take(is_test(distinct, "new-publication"))
    tables = accuracy_tables(bundle, {"teacher": bundle.table("atlas.teacher")}, test)

    errors = tables["errors"].set_index(["family", "property", "model"])["mae"]
    assert errors[ALL_OXIDES, "density"].max() < 0.35 * test.records["density"].std()
    assert (
        0.9 < tables["coverage"].set_index(["group", "property"]).at[(ALL_OXIDES, POOLED), "coverage"] < 0.99
    )
    assert bundle.table("atlas.cleaning_counts")["step"].str.startswith("Held out").any()
    assert not bundle.private


def test_the_command_trains_on_a_teams_table_and_marks_the_bundle(records, tmp_path, monkeypatch):
    monkeypatch.setattr(snapshot, "load_sciglass", lambda: records)
    monkeypatch.setitem(atlas_training.EFFORTS, "quick", TINY)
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
