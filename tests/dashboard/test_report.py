"""The report's limits and files, and the tables behind panels and charts."""

import base64
import io
import random
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pptx import Presentation

from dashboard.figures.style import enlarged, themed
from dashboard.report.deck import deck_bytes
from dashboard.report.items import MOST_ITEMS, Cell, Item, Report, unpack
from dashboard.report.tables import figure_frame, read_panel, shown_frame
from dashboard.widgets.markup import tag
from engine.data.tables.writing import table_bytes
from engine.errors import InputError


def item(title="Title", **content):
    return Item(title, "Origin", "Credit", **content)


def csv_lines(frame):
    return table_bytes(frame, "csv").decode("utf-8-sig").splitlines()


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.text(max_size=120), st.text(max_size=200))
def test_any_text_survives_the_tabs_copy_and_makes_a_deck(title, text):
    report = Report(title).with_item(item(title, table=[[Cell(text, text)], [Cell(text, text, True)]]))
    assert unpack(report.packed) == report
    assert len(Presentation(io.BytesIO(deck_bytes(report, []))).slides) == 2


def packed(content):
    return base64.b64encode(zlib.compress(content)).decode()


@pytest.mark.parametrize(
    "copy",
    ["?", Report().packed[:20], packed(b"[]"), packed(b'{"format": 2}'), packed(b" " * 9_000_000 + b"{}")],
    ids=["garbage", "cut", "shape", "newer", "huge"],
)
def test_a_damaged_copy_gets_a_message(copy):
    with pytest.raises(InputError, match="could not be read"):
        unpack(copy)


def test_the_report_is_bounded_in_items_and_in_size():
    with pytest.raises(InputError, match="full"):
        Report(items=tuple(item() for _ in range(MOST_ITEMS))).with_item(item())
    for figure in (" " * 9_000_000, random.Random(0).randbytes(2_000_000).hex()):
        with pytest.raises(InputError, match="full"):
            Report().with_item(item(figure=figure))
    with pytest.raises(InputError, match="3,000 cells"):
        item(table=[[Cell("")] * 10] * 301)


def test_a_long_and_wide_table_keeps_every_cell_on_its_slides():
    table = [[Cell(f"r{row}c{column}", "1 to 2") for column in range(26)] for row in range(26)]
    deck = Presentation(io.BytesIO(deck_bytes(Report(items=(item(table=table),)), [])))
    found = set()
    for slide in list(deck.slides)[1:]:
        _, foot, shape = slide.shapes
        assert shape.top + shape.height <= foot.top
        assert shape.left + shape.width <= deck.slide_width
        assert shape.table.cell(0, 0).text == "r0c0\n1 to 2"
        found |= {cell.text_frame.paragraphs[0].text for cell in shape.table.iter_cells()}
    assert found == {cell.text for row in table for cell in row}


def test_a_panels_table_keeps_units_notes_and_guesses_and_runs_no_formula():
    head = tag("tr", tag("th", "Name"), tag("th", "Tg", tag("small", "°C")))
    name = tag("th", tag("button", "=A1<b>"), tag("small", tag("button", "Weigh")))
    rows = (
        tag("tr", name, tag("td", tag("b", "−5"), tag("small", "−9 to 2"), css="guess")),
        tag("tr", tag("th", "Other"), tag("td", "–")),
        tag("tr", tag("th", "1,200"), tag("td", "1,200")),
    )
    table, _ = read_panel(tag("table", head, rows))
    assert csv_lines(shown_frame(table)) == [
        "Name,Tg (°C),Tg note",
        '\'=A1<b>,-5,"−9 to 2; guess"',
        "Other,,",
        '"1,200",1200,',
    ]
    assert table[1][1].marked == "≈ −5"
    assert "marks a guess" in item(table=table).small_print[0]


def test_a_charts_table_comes_from_its_points():
    bars = {"array": np.array([2, 3]), "arrayminus": np.array([1, 1])}
    trace = {"name": "A &amp; B", "x": [0, 1], "y": [10, 20], "error_y": bars, "text": ["=1<br>b", "c"]}
    layout = {
        "xaxis": {"title": {"text": "Glass"}, "tickvals": [0, 1], "ticktext": ["first", "second"]},
        "yaxis": {"title": {"text": "<b>Tg</b>"}},
    }
    assert csv_lines(figure_frame({"data": [trace], "layout": layout})) == [
        "series,Glass,Tg,Tg low,Tg high,label",
        'A & B,first,10,9,12,"\'=1; b"',
        "A & B,second,20,19,23,c",
    ]
    heatmap = {"data": [{"x": ["p", "q"], "z": [[1, 2], [3, 4]]}]}
    assert csv_lines(figure_frame(heatmap))[1:] == [",p,0,1", ",q,0,2", ",p,1,3", ",q,1,4"]


def test_enlarging_grows_type_and_leaves_points_alone():
    trace = {"x": [1], "marker": {"size": 6}, "textfont": {"size": 12}}
    figure = enlarged(themed({"data": [trace], "layout": {"annotations": [{"font": {"size": 20}}]}}), 1.5)
    assert figure["data"] == [trace | {"textfont": {"size": 18}}]
    assert figure["layout"]["annotations"] == [{"font": {"size": 30}}]
    assert figure["layout"]["template"]["layout"]["font"]["size"] == 24
