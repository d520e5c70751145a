import pytest

from dashboard.host_file import HostFile
from engine.bundle import load_bundle
from engine.errors import InputError

TABLE = "name,SiO2 (mol%),Na2O,Tg\nA,75,25,480\n"


@pytest.fixture
def path(tmp_path):
    (tmp_path / "lab.csv").write_text(TABLE)
    return tmp_path / "lab.csv"


def opened(path):
    return HostFile(path, load_bundle().model("atlas"))


def test_it_is_read_again_only_when_it_changes(path):
    file = opened(path)
    assert file.current() is file.current()
    path.write_text(TABLE + "B,70,30,470\n")
    assert file.current().review["measured"].tolist() == [480, 470]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [(TABLE + "B,60,30,470\n", "Row 3 (B): the total is 90"), ("", "empty"), (None, "Cannot read lab.csv")],
)
def test_a_broken_edit_keeps_the_last_good_version(path, edit, cause):
    file = opened(path)
    good = file.current()
    path.unlink() if edit is None else path.write_text(edit)
    assert file.current() is good
    assert cause in file.problem
    path.write_text(TABLE.replace("480", "485"))
    assert (file.current().review["measured"].tolist(), file.problem) == ([485], "")


def test_a_file_that_is_bad_at_the_start_is_refused(path):
    path.write_text(TABLE.replace(" (mol%)", ""))
    with pytest.raises(InputError, match=r"lab\.csv: .*mol% or wt%"):
        opened(path)
