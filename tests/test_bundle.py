import json
from pathlib import Path

import pandas as pd
import pytest

from engine.bundle import Part, load_bundle, write_bundle
from engine.errors import BundleError, InputError


def part(number):
    return Part({"seed": number}, tables={"scores": pd.DataFrame({"value": [number]})})


@pytest.fixture
def folder(tmp_path):
    write_bundle(tmp_path / "bundle", {"study": part(1), "other": part(2)})
    return tmp_path / "bundle"


def scores(folder):
    return [load_bundle(folder).table(f"{name}.scores").at[0, "value"] for name in ("study", "other")]


def test_writing_a_part_keeps_the_others(folder):
    version = load_bundle(folder).version
    write_bundle(folder, {"study": part(3)})
    assert scores(folder) == [3, 2]
    assert load_bundle(folder).version != version


@pytest.mark.parametrize("step", ["write_bytes", "rename"])
def test_an_interrupted_write_leaves_the_old_bundle(folder, monkeypatch, step):
    original = getattr(Path, step)

    def interrupted(path, argument):
        if path.name in ("manifest.json", "new"):
            raise KeyboardInterrupt
        return original(path, argument)

    monkeypatch.setattr(Path, step, interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_bundle(folder, {"study": part(3)})
    assert scores(folder) == [1, 2]
    assert list(folder.parent.iterdir()) == [folder]


def test_a_folder_with_other_files_is_never_replaced(folder):
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match=r"notes\.txt"):
        write_bundle(folder, {"study": part(3)})
    assert (folder / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ["manifest.json", "study.scores.parquet"])
@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:-9])])
def test_a_missing_or_damaged_file_is_named_with_the_mend(folder, name, damage):
    damage(folder / name)
    with pytest.raises(BundleError, match=f"{name}.*glassatlas train"):
        load_bundle(folder)


def test_a_newer_format_asks_for_an_upgrade(folder):
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"format": 99}))
    with pytest.raises(BundleError, match=r"format 99.*Upgrade"):
        load_bundle(folder)
