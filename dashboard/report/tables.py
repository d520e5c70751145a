"""The table behind a panel or a chart."""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import lxml.html
import numpy as np
import pandas as pd

from dashboard.figures.style import Figure, Trace
from dashboard.formatting import MISSING
from dashboard.report.items import Cell, Table
from engine.api import prediction_frame
from engine.chemistry.composition import Basis, Compositions
from engine.data.tables.writing import composition_columns
from engine.explore.sections import MeasuredPoints, Section
from engine.models.protocol import Model
from engine.properties import PROPERTIES

_NUMBER = re.compile(r"[−+]?\d+(,\d{3})*(\.\d+)?")
_CARD_PARTS = {
    "value": "Value",
    "unit": "Unit",
    "interval": "95% interval",
    "support": "Support",
    "difference": "From the pinned glass",
}


def _words(elements: Sequence[Any], between: str = " ") -> str:
    return between.join(filter(None, (" ".join(element.text_content().split()) for element in elements)))


def _cells(row: Any, with_reasons: bool) -> Iterator[Cell]:
    for cell in row.xpath("th|td"):
        for action in cell.xpath(".//small/button"):
            action.drop_tree()
        small = cell.xpath(".//small")
        detail = cell.get("title") if with_reasons and "gap" in cell.classes else _words(small, "; ")
        for element in small:
            element.drop_tree()
        yield Cell(_words([cell]), detail, "guess" in cell.classes)
        yield from [Cell("")] * (int(cell.get("colspan", 1)) - 1)


def _card_rows(cards: Sequence[Any]) -> Table:
    parts = [part for part in _CARD_PARTS if cards[0].find_class(part)]
    rows = [[Cell("Property"), *(Cell(_CARD_PARTS[part]) for part in parts)]]
    for card in cards:
        guess = "guess" in card.classes
        cells = (Cell(_words(card.find_class(part)), "", guess and part == "value") for part in parts)
        rows.append([Cell(_words(card.xpath("h3")).removesuffix("*")), *cells])
    return rows


def read_panel(markup: str, with_reasons: bool = False) -> tuple[Table, str]:
    """A panel's table or cards, and its remark. `with_reasons` puts each gap's reason into its cell."""
    panel = lxml.html.fragment_fromstring(markup, create_parent=True)
    rows = [list(_cells(row, with_reasons)) for row in panel.xpath(".//tr")] or _card_rows(
        panel.find_class("card")
    )
    width = max(map(len, rows))
    return [row + [Cell("")] * (width - len(row)) for row in rows], _words(panel.find_class("remark"))


def shown_frame(table: Table) -> pd.DataFrame:
    """For a spreadsheet: numbers that it can read, and a column of their own for the small print."""

    def plain(text: str) -> str:
        if _NUMBER.fullmatch(text):
            return text.replace("−", "-").replace(",", "").removeprefix("+")
        return "" if text == MISSING else text

    columns: list[pd.Series] = []
    for header, *cells in zip(*table, strict=True):
        name = f"{header.text} ({header.detail})" if header.detail else header.text
        texts = [plain(cell.text) if columns else cell.text for cell in cells]  # the first column holds names
        columns.append(pd.Series(texts, name=name, dtype="str"))
        notes = ["; ".join(filter(None, (cell.detail, "guess" * cell.guess))) for cell in cells]
        if any(notes):
            columns.append(pd.Series(notes, name=f"{header.text} note".strip(), dtype="str"))
    return pd.concat(columns, axis=1)


def _untagged(text: object) -> str:
    return html.unescape(re.sub(r"<[^>]*>", "", str(text).replace("<br>", "; "))).strip()


def _axis_columns(trace: Trace, axis: str, layout: dict[str, Any]) -> dict[str, Any]:
    holder = layout.get("ternary", {}) if axis in "abc" else layout
    settings = holder.get(f"{axis}axis{trace.get(f'{axis}axis', axis)[1:]}", {})
    title = settings.get("title", "")
    name = _untagged(title.get("text", "") if isinstance(title, dict) else title) or axis
    values = pd.Series(np.asarray(trace[axis]))
    if "ticktext" in settings:  # names on a numbered axis
        names = dict(zip(settings["tickvals"], settings["ticktext"], strict=True))
        values = values.map(names) if values.isin(names).all() else values
    columns = {name: values if pd.api.types.is_numeric_dtype(values) else values.map(_untagged)}
    if "array" in (bars := trace.get(f"error_{axis}", {})):
        columns[f"{name} low"] = values - np.asarray(bars.get("arrayminus", bars["array"]))
        columns[f"{name} high"] = values + np.asarray(bars["array"])
    return columns


def _trace_frame(trace: Trace, layout: dict[str, Any]) -> pd.DataFrame:
    if "z" in trace:
        rows, columns = np.indices(np.shape(trace["z"])).reshape(2, -1)
        places = {"x": columns, "y": rows}
        spread = {axis: np.asarray(trace[axis])[at] if axis in trace else at for axis, at in places.items()}
        trace = trace | spread | {"z": np.ravel(trace["z"])}
    named: dict[str, Any] = {}
    for axis in filter(trace.__contains__, "xyzabc"):
        for name, values in _axis_columns(trace, axis, layout).items():
            named[f"{name} ({axis})" if name in named else name] = values
    frame = pd.DataFrame(named).dropna(how="all")
    labels: Any = trace.get("hovertext", trace.get("text", ""))
    if np.ndim(labels) == 1:
        frame["label"] = pd.Series(np.asarray(labels)).map(_untagged)
    unnamed = "outline of a band" if "fill" in trace else ""
    frame.insert(0, "series", _untagged(trace.get("name", unnamed)))
    if "yaxis2" in layout or "xaxis2" in layout:
        frame.insert(0, "panel", max(int(trace.get(axis, " ")[1:] or 1) for axis in ("xaxis", "yaxis")))
    return frame


def figure_frame(figure: Figure) -> pd.DataFrame:
    """A row for each point that is drawn, with columns named after the axes."""
    frames = [_trace_frame(trace, figure.get("layout", {})) for trace in figure["data"]]
    return pd.concat(frames or [pd.DataFrame({"series": []})], ignore_index=True)


def predicted_frame(model: Model, glasses: Compositions, basis: Basis, keys: Sequence[str]) -> pd.DataFrame:
    return composition_columns(glasses, basis).join(prediction_frame(model, glasses, keys))


def section_frame(
    model: Model, section: Section, glasses: Compositions, measured: Mapping[str, MeasuredPoints]
) -> pd.DataFrame:
    """The predicted glasses of a line or a map, then its measured points where they are drawn."""
    frames = [predicted_frame(model, glasses, section.basis, list(measured)).assign(source="predicted")]
    for key, points in measured.items():
        if len(points.values):
            name = f"{key}_measured ({PROPERTIES[key].unit})".removesuffix(" ()")
            amounts = composition_columns(section.at(points.weights), section.basis)
            frames.append(amounts.assign(source=points.sources, **{name: points.values}))
    return pd.concat(frames, ignore_index=True)
