"""Workbooks of several sheets, and files past a limit."""

import io
import zipfile

import pytest

from engine.data.tables import files
from engine.data.tables.reading import SeveralSheetsError, read_table
from engine.errors import InputError
from tests.tables.samples import GLASSES, HEADER, ROWS, SHEET, glasses, workbook


def test_several_sheets_need_a_choice():
    book = workbook(Old=SHEET[:2], New=SHEET)
    with pytest.raises(SeveralSheetsError) as refusal:
        read_table(book, basis="wt")
    assert refusal.value.sheets == ["Old", "New"]
    assert glasses(read_table(book, basis="wt", sheet="New")) == GLASSES


def test_sizes_past_a_limit_are_refused(monkeypatch):
    monkeypatch.setattr(files, "MOST_FILE_MB", 1)
    monkeypatch.setattr(files, "MOST_UNPACKED_MB", 1)
    monkeypatch.setattr(files, "MOST_ROWS", 10)
    swollen = io.BytesIO(workbook(Melts=SHEET))
    with zipfile.ZipFile(swollen, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 2**21)
    too_large = {"MB a file": b" " * 2**21, "unpacked": swollen.getvalue(), "10 rows": HEADER + ROWS * 200}
    for cause, source in too_large.items():
        with pytest.raises(InputError, match=cause):
            read_table(source)
