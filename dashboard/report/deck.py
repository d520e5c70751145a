"""The report as a PowerPoint deck: titles and tables to edit, and charts as the browser drew them."""

import io
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime
from math import ceil
from typing import Any

import numpy as np
from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Pt

from dashboard.figures.style import paper_theme
from dashboard.report.items import Cell, Item, Report, Table

# Lengths are in points, on a 16:9 slide.
_WIDTH, _HEIGHT, _MARGIN = 960, 540, 36
_BODY_WIDTH, _BODY_TOP, _FOOT = _WIDTH - 2 * _MARGIN, 76, 528
_MOST_COLUMNS = 12
_TYPE_SIZES = (18, 16, 14, 12)
_SMALL_PRINT, _DETAIL_SHARE = 10, 0.8
_LETTER, _LINE, _PADDING = 0.56, 1.2, 4  # a letter's width and a line's height, by the type size
_TITLE_SLIDE, _TITLE_ONLY = 0, 5


def _colour(name: str) -> RGBColor:
    return RGBColor.from_string(paper_theme()[f"--st-{name}-color"].lstrip("#"))


def _place(shape: Any, top: float, height: float) -> None:
    shape.left, shape.top, shape.width, shape.height = map(Pt, (_MARGIN, top, _BODY_WIDTH, height))


def _write(paragraph: Any, text: str, size: float, colour: str = "text", bold: bool = False) -> None:
    paragraph.alignment = PP_ALIGN.LEFT
    run = paragraph.add_run()
    run.text = text
    for font in (run.font, paragraph.font):
        font.size, font.bold, font.name = Pt(size), bold, "Arial"
        font.color.rgb = _colour(colour)


def _lines(text: str, size: float, width: float) -> int:
    return ceil(len(text) * size * _LETTER / max(width - 2 * _PADDING, size))


def _foot_height(item: Item) -> float:
    lines = sum(_lines(line, _SMALL_PRINT, _BODY_WIDTH) for line in item.small_print)
    return lines * _SMALL_PRINT * _LINE + 2 * _PADDING


def _body_height(item: Item) -> float:
    return _FOOT - _foot_height(item) - _BODY_TOP - _PADDING


def _slide(deck: Any, item: Item, suffix: str = "") -> Any:
    slide = deck.slides.add_slide(deck.slide_layouts[_TITLE_ONLY])
    title = item.title + suffix
    size = 26 if _lines(title, 26, _BODY_WIDTH) == 1 else 20
    _write(slide.shapes.title.text_frame.paragraphs[0], title, size, bold=True)
    foot = slide.shapes.add_textbox(0, 0, 0, 0)
    _place(foot, _FOOT - _foot_height(item), _foot_height(item))
    frame = foot.text_frame
    frame.word_wrap = True
    for at, line in enumerate(item.small_print):
        _write(frame.add_paragraph() if at else frame.paragraphs[0], line, _SMALL_PRINT, "gray")
    return slide


def _chart_slide(deck: Any, item: Item, image: bytes) -> None:
    picture = _slide(deck, item).shapes.add_picture(io.BytesIO(image), 0, Pt(_BODY_TOP))
    scale = min(Pt(_BODY_WIDTH) / picture.width, Pt(_body_height(item)) / picture.height)
    picture.width, picture.height = int(picture.width * scale), int(picture.height * scale)
    picture.left = (Pt(_WIDTH) - picture.width) // 2
    picture.element.xpath(".//p:cNvPr")[0].set("descr", "".join(filter(str.isprintable, item.title)))


def _widths(table: Table, size: float) -> np.ndarray:
    """Each column gets its longest word, and the room left goes to those with the longest lines."""

    def width(text: str) -> float:
        return len(text) * size * _LETTER + 2 * _PADDING

    columns = list(zip(*table, strict=True))
    words = [
        [word for cell in column for word in cell.marked.replace("-", "- ").split()] for column in columns
    ]
    least = np.array([max(map(width, ["0", *own])) + size for own in words])  # bold and wide letters
    whole = [[max(width(c.marked), width(c.detail) * _DETAIL_SHARE) for c in own[1:]] for own in columns]
    headers = [width(cell.detail) * _DETAIL_SHARE / 2 for cell in table[0]]  # on two lines
    wanted = np.maximum([max(own, default=0) for own in whole], headers).clip(least) - least
    return least + wanted * np.clip((_BODY_WIDTH - least.sum()) / max(wanted.sum(), 1), 0, 1)


def _heights(table: Table, widths: np.ndarray, size: float) -> list[float]:
    def height(cell: Cell, width: float) -> float:
        small = size * _DETAIL_SHARE
        lines = max(_lines(cell.marked, size, width), 1) * size + _lines(cell.detail, small, width) * small
        return lines * _LINE + _PADDING

    return [max(map(height, row, widths)) for row in table]


def _sheets(table: Table, room: float) -> Iterator[tuple[Table, np.ndarray, list[float], float]]:
    """Rows, widths, heights and type size for each slide. Each repeats the header and the first column."""
    for start in range(1, max(len(table[0]), 2), _MOST_COLUMNS - 1):
        part = [[row[0], *row[start : start + _MOST_COLUMNS - 1]] for row in table]
        for size in _TYPE_SIZES:
            needed = _widths(part, size)
            widths = needed * _BODY_WIDTH / needed.sum()
            heights = _heights(part, widths, size)
            if round(needed.sum()) <= _BODY_WIDTH and sum(heights) <= room:
                break
        sheets = [[0]]
        for row in range(1, len(part)):
            if len(sheets[-1]) > 1 and sum(heights[at] for at in (*sheets[-1], row)) > room:
                sheets.append([0])
            sheets[-1].append(row)
        for rows in sheets:
            yield [part[at] for at in rows], widths, [heights[at] for at in rows], size


def _fill(target: Any, cell: Cell, size: float, header: bool, shaded: bool) -> None:
    target.margin_left = target.margin_right = Pt(_PADDING)
    target.margin_top = target.margin_bottom = Pt(_PADDING / 2)
    target.vertical_anchor = MSO_ANCHOR.MIDDLE
    target.fill.solid()
    target.fill.fore_color.rgb = _colour(
        "primary" if header else "secondary-background" if shaded else "background"
    )
    colour = "background" if header else "gray" if cell.guess else "text"
    _write(target.text_frame.paragraphs[0], cell.marked, size, colour, bold=header)
    if cell.detail:
        small = round(size * _DETAIL_SHARE)
        _write(target.text_frame.add_paragraph(), cell.detail, small, colour if header else "gray")


def _table_slides(deck: Any, item: Item) -> None:
    room = _body_height(item)
    sheets = list(_sheets(item.table, room))
    for number, (rows, widths, heights, size) in enumerate(sheets, 1):
        slide = _slide(deck, item, f" ({number} of {len(sheets)})" if len(sheets) > 1 else "")
        table = slide.shapes.add_table(len(rows), len(widths), Pt(_MARGIN), Pt(_BODY_TOP), 0, 0).table
        for column, width in zip(table.columns, widths, strict=True):
            column.width = Pt(width)
        air = np.clip((room - sum(heights)) / len(rows), 0, size)
        for at, (row, cells, height) in enumerate(zip(table.rows, rows, heights, strict=True)):
            row.height = Pt(height + air)
            for target, cell in zip(row.cells, cells, strict=True):
                _fill(target, cell, size, header=at == 0, shaded=at % 2 == 0)


def _empty_deck() -> Any:
    """The library's 4:3 template, widened, so that slides added by hand fit too."""
    deck = Presentation()
    stretch = Pt(_WIDTH) / int(deck.slide_width or 1)
    deck.slide_width, deck.slide_height = Pt(_WIDTH), Pt(_HEIGHT)
    for layout in (deck.slide_master, *deck.slide_layouts):
        for shape in layout.placeholders:
            if shape.element.xpath("p:spPr/a:xfrm"):  # the others follow the master
                shape.left, shape.width = int(shape.left * stretch), int(shape.width * stretch)
    _place(deck.slide_layouts[_TITLE_ONLY].placeholders[0], 14, _BODY_TOP - 18)
    return deck


def deck_bytes(report: Report, images: Sequence[bytes]) -> bytes:
    """`images` holds a PNG for each of the report's charts, in order."""
    deck = _empty_deck()
    about = deck.core_properties
    about.author = about.last_modified_by = about.comments = ""
    about.title, about.created = "Glass Atlas report", datetime.now(UTC)
    about.modified = about.created
    title, subtitle = deck.slides.add_slide(deck.slide_layouts[_TITLE_SLIDE]).placeholders
    _place(title, 160, 130)
    _place(subtitle, 290, 50)
    _write(title.text_frame.paragraphs[0], report.title, 40, "primary", bold=True)
    _write(subtitle.text_frame.paragraphs[0], f"Glass Atlas, {date.today():%Y-%m-%d}", 20, "gray")
    pictures = iter(images)
    for item in report.items:
        if item.figure:
            _chart_slide(deck, item, next(pictures))
        else:
            _table_slides(deck, item)
    file = io.BytesIO()
    deck.save(file)
    return file.getvalue()
