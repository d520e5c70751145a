"""Finds a grid's table: its orientation, header, titles, unit rows and footnotes."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
import pyarrow as pa

from engine.chemistry.basis_words import split_basis
from engine.chemistry.composition import Basis
from engine.chemistry.notation import is_formula
from engine.data.tables.grid import Grid
from engine.data.tables.headers import COMPONENT_KINDS, TRACE_UNITS, Header, Kind, read_header
from engine.data.tables.limits import HEAD_ROWS, MOST_CELLS, MOST_COLUMNS, MOST_ROWS, refuse_beyond
from engine.data.tables.measured import is_unit, measured_column
from engine.data.tables.numbers import Numbers, matches
from engine.data.tables.table import REFUSAL_COLUMN
from engine.errors import InputError

_DOPING = re.compile(r"\d\s?(?:mol|wt)\.?\s?%\s?(?:of\s)?[A-Z][a-z]?\d?[OF]")  # "with 1 mol% Er2O3"
_FORMULA_HEADER = re.compile(r"(?i)(?:glass |nominal )?(?:compositions?|formula[es]?|zusammensetzung)\W*")
_GROUP_WORDS = re.compile(r"(?i)\b(?:nominal|target|batch|analy[sz]ed|measured|xrf|epma|icp)\b")
_BARE_UNIT = re.compile(rf"\W*(?:%|{'|'.join(TRACE_UNITS)})\W*|[(\[]-[)\]]")
_CORNER = re.compile(r"(?i)\W*(?:(?:oxid|comp|elem|constit|analys|glass|sample|name)\w*)?(?:\W+in)?\W*")
_STARTS_AS_FORMULA = re.compile(r"[(\[]?\d[\d.,]*\s?[A-Z]")
_UNFILLED = re.compile(r"(?:[0., ]|#DIV/0!)+")  # a template's sums, in a row that nobody filled in
_SUMMARY = re.compile(
    r"(?i)\W*(?:means?|averages?|avg|median|m(?:in|ax)(?:imum)?|range|count|mittel(?:wert)?)\W*"
)
_TOO_WIDE = "it has more cells than the header; a comma in a cell needs quotation marks"
_CUT_SHORT = "the file ends in the middle of this row"
_TITLE_COLUMNS = 10  # how far from the left a column of oxides may stand


@dataclass(frozen=True, eq=False)
class Column:
    label: str
    header: Header  # with the basis and qualifier that the rows around it add
    cells: pa.Array

    @cached_property
    def numbers(self) -> Numbers:
        return Numbers.read(self.cells)

    @property
    def is_padding(self) -> bool:
        return not self.label and not matches(self.cells, r"\S").any()


@dataclass(frozen=True, eq=False)
class Layout:
    grid: Grid
    header_row: int  # -1 for a bare list of formulas
    formula_column: int | None = None


@dataclass(frozen=True, eq=False)
class Body:
    """The table itself, a row per glass."""

    columns: list[Column]
    rows: np.ndarray  # in the grid
    bases: set[Basis]  # stated for the whole table
    faults: dict[int, str]  # by position in `rows`
    notes: list[str]


def stated_bases(text: str) -> set[Basis]:
    return split_basis(_DOPING.sub("", text[:500]))[1]


def _component_score(cells: list[str]) -> float:
    """An element counts half, since a lone K or No is more often something else."""
    kinds = Counter(header.kind for header in set(map(read_header, set(cells))))
    doubtful = kinds[Kind.ELEMENT] + min(kinds[Kind.FAULTY], 2)  # sample names such as B203 look like typos
    return kinds[Kind.COMPOUND] + kinds[Kind.TOTAL_IRON] + doubtful / 2


def _formula_layout(grid: Grid, head: list[list[str]]) -> Layout | None:
    """The column that is headed as formulas, or else the first that starts with one."""
    found = [(r, c, cell) for r, row in enumerate(head[:20]) for c, cell in enumerate(row[:50]) if cell]
    for row, column, cell in found:
        is_title = row + 1 < len(head) and sum(map(bool, head[row])) < sum(map(bool, head[row + 1]))
        below = (cells[column] for cells in head[row + 1 :])
        named = _FORMULA_HEADER.fullmatch(split_basis(cell)[0].strip()) and not is_title
        is_last = column == grid.shape[1] - 1  # so not the corner of a table with oxides in rows
        if named and (is_last or any(is_formula(text) or _STARTS_AS_FORMULA.match(text) for text in below)):
            return Layout(grid, row, column)
    for row, column, cell in found:
        if is_formula(cell):
            while row and (
                _STARTS_AS_FORMULA.match(text := head[row - 1][column])
                or read_header(text).kind is Kind.COMPOUND
            ):
                row -= 1  # a misspelt or pure glass above it is no header
            return Layout(grid, row - 1, column)
    return None


def find_layout(grid: Grid) -> Layout | None:
    """None where the grid holds no compositions."""
    turned = grid.transpose()
    head = [grid.row(row, MOST_COLUMNS) for row in range(min(HEAD_ROWS, grid.shape[0]))]
    edges = [
        at for at in range(turned.shape[0])[:MOST_COLUMNS] if at < _TITLE_COLUMNS or at == turned.shape[0] - 1
    ]
    candidates = [(_component_score(cells), Layout(grid, row)) for row, cells in enumerate(head)]
    candidates += [(_component_score(turned.row(at, MOST_COLUMNS)), Layout(turned, at)) for at in edges]
    score, layout = max(candidates, key=lambda candidate: candidate[0], default=(0, None))
    if layout and score > 1 and not layout.grid.transposed:
        return layout
    formulas = _formula_layout(grid, head)
    column = formulas.formula_column if formulas else None
    if layout and score > 1 and column is not None and column != layout.header_row:
        is_list = sum(is_formula(cells[column]) for cells in head) > 1
        return formulas if is_list else layout  # where oxides stand in rows, formulas may be names
    return formulas or (layout if score >= 1 else None)


def _is_unit_row(cells: list[str]) -> bool:
    if any(re.match(r"[<\d.,]+(?:$|[ ±(%wm])", cell) and not is_unit(cell) for cell in cells):
        return False
    return any(is_unit(cell) or _BARE_UNIT.fullmatch(cell) or stated_bases(cell) for cell in cells)


def _label(name: str, above: str, below: str) -> str:
    """A name and its unit may stand in two rows."""
    below = below if below.strip("([-])") else ""
    if above and (not name or (is_unit(name) and not measured_column(name)) or name[0] in "(["):
        name, below = above, name or below
    elif above and is_unit(above) and measured_column(name):
        below = below or above
    return f"{name} {below if below[0] in '([' else f'({below})'}".strip() if below else name


def _headers(labels: list[str], above: list[list[str]], is_title: list[bool]) -> list[Header]:
    """A basis or a word such as "nominal" over a column holds for the columns to its right."""
    headers: list[Header] = []
    bases: set[Basis] = set()
    group = ""
    for column, label in enumerate(labels):
        header = read_header(label)
        over = [row[column] for row in above]
        if header.kind is Kind.OTHER and (is_title[column] or _CORNER.fullmatch(split_basis(label)[0])):
            over.append(label)
        for cell in over:
            bases = stated_bases(cell) or bases
            group = word[0].lower() if (word := _GROUP_WORDS.search(cell)) else group
        basis = header.basis or (next(iter(bases)) if len(bases) == 1 else None)
        headers.append(replace(header, basis=basis, qualifier=header.qualifier or group))
    return headers


def _comment_rows(grid: Grid, rows: np.ndarray, names: list[str], used: list[int]) -> dict[int, str]:
    """Footnotes, subheadings and repeats of the header among the rows, with their text."""
    with_amounts = np.zeros(len(rows), dtype=bool)
    for column in used:
        with_amounts |= matches(grid.take(rows, column), r"^[^\pL]*\pN")
    is_sum = matches(grid.take(rows, 0), r"(?i)^\s*(?:totals?|summe|sum)\W*$")
    comments = dict.fromkeys(rows[is_sum].tolist(), "total")
    for row in rows[~with_amounts][:MOST_COLUMNS].tolist():
        cells = grid.row(row, len(names))
        text = " ".join(filter(None, cells))
        is_header = all(cells[column] == names[column] for column in used)
        if not is_header and _component_score(cells) > 1 and not grid.transposed:
            raise InputError(f"A second table starts in {grid.place(row)}. Give each its own file or sheet.")
        is_prose = sum(map(bool, cells)) <= 2 and re.search(r"^[^\w=]|: |\w \w+ \w", text)
        is_remark = grid.transposed and any(re.match(r"[^\W\d]{2}", cells[column]) for column in used)
        is_summary = _SUMMARY.fullmatch(next(filter(None, cells), ""))  # of the measured values alone
        if _UNFILLED.fullmatch(text):
            comments[row] = ""
        elif (
            is_header
            or is_prose
            or is_remark
            or is_summary
            or not re.search(r"\w", text)
            or stated_bases(text)
        ):
            comments[row] = "" if is_header and not stated_bases(text) else text
    return comments


def _shape_faults(grid: Grid, rows: np.ndarray, width: int, header_row: int) -> dict[int, str]:
    """Rows of a text file whose cells do not line up with the header."""
    if grid.transposed or grid.name or header_row < 0:
        return {}
    faults = {}
    for position in np.flatnonzero(grid.widths[rows] > width).tolist():
        if any(grid.row(rows[position], MOST_COLUMNS)[width:]):
            faults[position] = _TOO_WIDE
    shortest = grid.widths[rows[:-1]].min(initial=width)
    if grid.ends_abruptly and rows[-1] == grid.shape[0] - 1 and grid.widths[rows[-1]] < shortest:
        faults[len(rows) - 1] = _CUT_SHORT
    return faults


def _check_oxide_rows(grid: Grid, header_row: int) -> None:
    """Name what is wrong with the two layouts of oxides in rows that are not read."""
    if header_row == grid.shape[0] - 1 and header_row > 0:
        raise InputError(
            "The oxides' names stand in the last column. Move them to the left of their amounts."
        )
    names = grid.row(header_row, MOST_COLUMNS)
    is_oxide = [read_header(name).kind is Kind.COMPOUND for name in names]
    if len(set(compress(names, is_oxide))) == sum(is_oxide):
        return
    for row in range(header_row):
        samples = set(compress(grid.row(row, MOST_COLUMNS), is_oxide))
        blocks = any(not cell or stated_bases(cell) or _GROUP_WORDS.search(cell) for cell in samples)
        if len(samples) > 1 and not blocks:
            raise InputError(
                "Each row holds one oxide of one sample. Pivot this long table to one row per glass."
            )


def read_body(layout: Layout) -> Body:
    grid, header_row = layout.grid, layout.header_row
    height, width = grid.shape
    if grid.transposed:
        _check_oxide_rows(grid, header_row)
    refuse_beyond(MOST_COLUMNS, width, "rows where oxides stand in rows" if grid.transposed else "columns")
    refuse_beyond(MOST_CELLS, height * width, "cells")
    names = grid.row(header_row, width) if header_row >= 0 else [""] * width
    above = [grid.row(row, width) for row in range(header_row)]
    first, units = header_row + 1, [""] * width
    if first < height and layout.formula_column is None and _is_unit_row(grid.row(first, width)):
        first, units = first + 1, grid.row(first, width)
    just_above = above[-1] if above and sum(map(bool, above[-1][1:])) else [""] * width
    labels = [_label(*cells) for cells in zip(names, just_above, units, strict=True)]

    rows = np.arange(first, height)
    if layout.formula_column is None:
        used = [
            c for c, label in enumerate(labels) if read_header(label).kind in (*COMPONENT_KINDS, Kind.FAULTY)
        ]
        comments = _comment_rows(grid, rows, names, used)
    else:
        blank = rows[~matches(grid.take(rows, layout.formula_column), r"\S")][:MOST_COLUMNS].tolist()
        comments = _comment_rows(grid, np.array(blank, dtype=int), names, [layout.formula_column])
    rows = rows[~np.isin(rows, list(comments))]
    if not len(rows):
        raise InputError(f"The table has a header in {grid.place(header_row)}, but no glasses after it.")
    refuse_beyond(MOST_ROWS, len(rows), "rows")

    cells = [grid.take(rows, column) for column in range(width)]
    # Where oxides stand in rows, a title or subheading turns into the header of an empty column.
    is_title = [grid.transposed and not matches(column, r"\S").any() for column in cells]
    is_title[0] |= not matches(cells[0], r"^[\s\d.,]+$").any()  # the corner above the names
    columns = [
        Column(label or ("composition" if at == layout.formula_column else ""), header, cells[at])
        for at, (label, header) in enumerate(zip(labels, _headers(labels, above, is_title), strict=True))
    ]
    titles = [cell for row in above for cell in row] + list(compress(names, is_title))
    subheadings = {row: stated_bases(text) for row, text in comments.items() if row < rows[-1]}
    bases = set().union(*map(stated_bases, [*titles, *comments.values()])) or stated_bases(grid.name)
    in_headers = {column.header.basis for column in columns if column.header.kind in COMPONENT_KINDS} - {None}
    if any(subheadings.values()) and len(in_headers.union(*subheadings.values())) > 1:
        raise InputError("The basis changes partway down the table. Give each part its own file or sheet.")

    skipped = [grid.place(row) for row, text in comments.items() if text]
    notes = [f"Taken as comments, not glasses: {', '.join(skipped[:10])}."] if skipped else []
    early = [row for row, text in enumerate(above) if matches(pa.array(text), r"^[\d.,]+$").sum() > 1]
    if early:
        notes.append(f"Numbers before the header were not read: {', '.join(map(grid.place, early[:10]))}.")
    header_width = int(grid.widths[header_row]) if not grid.transposed else width
    faults = _shape_faults(grid, rows, header_width, header_row)
    if REFUSAL_COLUMN in labels:  # an export has straightened such rows, but not mended them
        reasons = cells[labels.index(REFUSAL_COLUMN)]
        for row in np.flatnonzero(matches(reasons, f"^(?:{_TOO_WIDE}|{_CUT_SHORT})$")).tolist():
            faults[row] = reasons[row].as_py()
    return Body(columns, rows, bases, faults, notes)
