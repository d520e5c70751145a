"""Turns a file, an upload or pasted cells into grids of text."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, time
from itertools import islice
from pathlib import Path

import charset_normalizer
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from engine.chemistry.notation import is_formula
from engine.data.tables.grid import Grid
from engine.data.tables.headers import COMPONENT_KINDS, read_header
from engine.data.tables.limits import (
    HEAD_ROWS,
    MOST_CELLS,
    MOST_COLUMNS,
    MOST_FILE_MB,
    MOST_ROWS,
    MOST_UNPACKED_MB,
    refuse_beyond,
)
from engine.data.tables.writing import without_formula_guards
from engine.errors import InputError

Source = Path | bytes | str  # a file, its content, or pasted cells

_WORKBOOK_STARTS = (b"PK", b"\xd0\xcf\x11\xe0")
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_NO_TABLE = "This is no table that can be read. Save it as an Excel workbook or as CSV UTF-8."
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d+)"[^>/]*>')
_LINE_BREAK = re.compile(r"[\r\n]")
_SAMPLE_CHARACTERS = 100_000


def _content(source: Source) -> bytes | str:
    if isinstance(source, Path):
        path = source
        try:
            with path.open("rb") as file:
                refuse_beyond(MOST_FILE_MB, path.stat().st_size / 2**20, "MB a file")
                source = file.read(MOST_FILE_MB * 2**20 + 1)  # a pipe tells no size
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    refuse_beyond(MOST_FILE_MB, len(source) / 2**20, "MB a file")
    return source


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    lines = (match[0] for match in re.finditer(r"[^\r\n]+(?:\r*\n|\r)?|\r?\n|\r", text))
    if separator == " ":
        return (
            re.split(r" +(?![ (\[%±])(?<!± )", line.strip()) for line in lines
        )  # `SiO2 (wt%)` is one cell
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _separator(text: str) -> str:
    """The one that sets the most components apart and, among equals, splits the most rows alike."""

    def merit(separator: str) -> tuple[int, int]:
        rows = list(islice(_rows(text[:_SAMPLE_CHARACTERS], separator), HEAD_ROWS))
        followed = (cell for row in rows for cell in row[:MOST_COLUMNS] if len(row) > 1)
        components = sum(read_header(cell.strip()).kind in COMPONENT_KINDS for cell in followed)
        widths = [len(row) for row in rows if len(row) > 1]
        return components, max(map(widths.count, widths), default=0)

    # A bare list of formulas: their spaces, commas and semicolons separate no cells.
    lines = text[:5000].strip().splitlines()[:20]
    formulas = list(map(is_formula, lines))
    if 2 * sum(formulas) >= len(lines) > 0 and not any(
        re.search("[;,|]", line) for line in lines[: formulas.index(True)]
    ):
        return "\t"
    best = max("\t;,|", key=merit)
    spaced = merit(best)[0] == 0 and merit(" ")[0] > 1 and re.search(r"(?m)\d +[\d.,]+ *\r?$", text[:5000])
    return " " if spaced else best


def _text_grid(text: str) -> Grid:
    if "\0" in text or text.startswith(("%PDF", "<?xml", "<!DOCTYPE", "<html", "{\\rtf")):
        raise InputError(_NO_TABLE)
    text = text.lstrip("\ufeff").removesuffix("\x1a")
    # Excel may save a million empty rows after the last glass.
    if end := _LINE_BREAK.search(text, len(text.rstrip(",;\t\r\n "))):
        text = text[: end.end()]
    refuse_beyond(MOST_ROWS, max(text.count("\n"), text.count("\r")) - HEAD_ROWS, "rows")
    try:
        separator = _separator(text)
        refuse_beyond(MOST_CELLS, text.count(separator), "cells")
        grid = Grid.from_rows(_rows(text, separator))
    except csv.Error as error:
        raise InputError(f"A quotation mark is not closed, or a cell is too long ({error}).") from error
    if text.count('"') % 2 and len(grid.cells) > 1 and "\n" in grid.cells[-2].as_py():
        raise InputError(f"A quotation mark in row {grid.numbers[-1]} is not closed.")
    cells = without_formula_guards(grid.cells) if "'" in text else grid.cells
    return replace(grid, cells=cells, ends_abruptly=not text.endswith(("\n", "\r")))


def _check_archive(content: bytes) -> None:
    """A small workbook may unpack to gigabytes, and one far-off cell makes a sheet of billions."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        refuse_beyond(MOST_UNPACKED_MB, unpacked / 2**20, "MB for an unpacked workbook")
        for name in filter(re.compile(r"worksheets/[^/]+\.xml$").search, archive.namelist()):
            columns, last_row = {b"A"}, 0
            with archive.open(name) as sheet:
                while places := sheet.read(2**22):
                    found = _FILLED_CELL.findall(places)
                    columns.update(column for column, _ in found)
                    last_row = max([last_row, *(int(row[:9]) for _, row in found)])
            width = max(sum((c - 64) * 26**at for at, c in enumerate(column[::-1])) for column in columns)
            refuse_beyond(MOST_CELLS, width * last_row, "cells")


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"  # as many digits as Excel keeps
    return str(cell.date() if isinstance(cell, datetime) and cell.time() == time() else cell)


def _workbook_grids(content: bytes) -> Iterator[Grid]:
    try:
        if content.startswith(b"PK"):
            _check_archive(content)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            for sheet in book.sheets_metadata:
                if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
                    cells = book.get_sheet_by_name(sheet.name, load_merged_cells=False)
                    if cells.height:
                        yield Grid.from_rows(
                            (list(map(_cell_text, row)) for row in cells.iter_rows()), sheet.name
                        )
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
        raise InputError("This workbook is damaged, cut short or protected, or is no workbook.") from error


def read_grids(source: Source) -> Iterator[Grid]:
    """One grid for text, and one for each visible sheet of a workbook."""
    content = _content(source)
    if isinstance(content, bytes) and content.startswith(_WORKBOOK_STARTS) and b"\0" in content[:30]:
        return _workbook_grids(content)
    if isinstance(content, bytes):
        # A tiny sample: judged as prose, UTF-8 that is full of subscripts would be taken for garbage.
        decoded = charset_normalizer.from_bytes(
            content, steps=1, chunk_size=2, cp_isolation=_ENCODINGS
        ).best()
        if decoded is None:
            raise InputError(_NO_TABLE)
        content = str(decoded)
    if not content or content.isspace():
        raise InputError("The file is empty.")
    return iter([_text_grid(content)])
