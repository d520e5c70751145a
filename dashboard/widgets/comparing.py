"""The glasses on `/compare`: how a link names them, and their table and chart."""

from collections.abc import Mapping, Sequence

import pandas as pd

from dashboard import state
from dashboard.figures.comparison import comparison_figure, least_height
from dashboard.figures.style import PRESENTING_SCALE
from dashboard.formatting import formula_text, gap_note, glass_name
from dashboard.link import Workspace, read_parts
from dashboard.report.tables import predicted_frame
from dashboard.widgets.chart import chart
from dashboard.widgets.markup import Markup, tag
from dashboard.widgets.panel import panel
from dashboard.widgets.tables import opener, predicted_cell, wide_table, with_reasons
from dashboard.widgets.text import property_notes
from engine.chemistry.composition import Basis, Compositions
from engine.chemistry.notation import subscripted, write_formula
from engine.errors import InputError
from engine.explore.editing import MOST_COMPONENTS, single_glass
from engine.explore.presets import PRESETS
from engine.models.protocol import Model, Prediction
from engine.properties import PROPERTIES

CURRENT, PINNED = "Current glass", "Pinned glass"
AT_FIRST = (CURRENT, PINNED, "Borosilicate 3.3", "E-glass", "Lead crystal", "Bioglass 45S5")
MOST_GLASSES = 8
_NAMES = (CURRENT, PINNED, *PRESETS)
_UNITS = ("mol%", "wt%")


def formula_entry(amounts: Mapping[str, float], basis: Basis) -> str:
    return f"{write_formula(amounts, 6)} {basis}%"


def _typed(text: str) -> tuple[dict[str, float], Basis]:
    formula, _, unit = text.rpartition(" ")
    try:
        parts, stated = read_parts(formula if unit in _UNITS else text)
        if stated and unit in _UNITS:
            parts, stated = read_parts(text)  # which refuses a formula that states both
    except InputError as error:
        raise InputError(f"“{text[:200]}” could not be read. {error}") from error
    if len(parts) > MOST_COMPONENTS:
        raise InputError(f"A glass may have {MOST_COMPONENTS} components here, got {len(parts)}.")
    return parts, stated or ("wt" if unit == "wt%" else "mol")


def checked_entries(texts: Sequence[str]) -> list[str]:
    """Names stay. A formula is mol% unless it says wt%, and from here on says which."""
    if len(texts) > MOST_GLASSES:
        raise InputError(f"Compare {MOST_GLASSES} glasses at most. Remove one first.")
    return list(dict.fromkeys(text if text in _NAMES else formula_entry(*_typed(text)) for text in texts))


def linked_entries(text: str) -> list[str]:
    entries = list(filter(None, text.split(";")))
    for entry in entries:
        if entry not in _NAMES and not entry.endswith(_UNITS):
            raise InputError(
                "A glass in it is no preset and states no basis, so the link may have been cut short."
            )
    return checked_entries(entries)


def compared_glasses(entries: Sequence[str], now: Workspace) -> tuple[list[str], Compositions]:
    """Their names, and the glasses over the same components. `entries` must name at least one."""
    named = {CURRENT: now.glass, PINNED: now.pinned, **PRESETS}
    names, amounts = [], []
    for entry in entries:
        name, glass = entry, named.get(entry)
        if entry not in named:
            parts, basis = _typed(entry)
            glass = Compositions.from_mapping(parts, basis)
            name = f"{formula_text(glass, basis)} {basis}%"
        if glass is not None:
            names.append(name)
            amounts.append(glass.mapping("mol"))
    table = pd.DataFrame(amounts).fillna(0.0)
    return names, Compositions.from_amounts(list(table), table.to_numpy(), "mol")


def entry_label(entry: str) -> str:
    return entry if entry in PRESETS else subscripted(entry)


def _table(
    names: Sequence[str], glasses: Compositions, basis: Basis, prediction: Prediction, keys: Sequence[str]
) -> Markup:
    def heading(row: int) -> Markup:
        formula = glass_name(single_glass(glasses, row, basis), basis).replace("-", ", ")
        return tag("th", opener(names[row], row), tag("small", formula))

    places = range(len(names))
    rows = (
        tag(
            "tr",
            tag("th", PROPERTIES[key].title, css="text"),
            (predicted_cell(prediction, key, row) for row in places),
        )
        for key in keys
    )
    table = wide_table([tag("th", "Property", css="text"), *map(heading, places)], rows, "stacked compared")
    return with_reasons(table, prediction.reasons)


def comparison(model: Model, entries: Sequence[str], now: Workspace, keys: Sequence[str]) -> None:
    """The chart, and the table under it."""
    names, glasses = compared_glasses(entries, now)
    prediction = model.predict(glasses, keys)
    title = f"{PROPERTIES[keys[0]].label if len(keys) == 1 else 'Properties'} side by side"

    def frame() -> pd.DataFrame:
        return pd.DataFrame({"glass": names}).join(predicted_frame(model, glasses, now.basis, keys))

    def open_glass(row: str) -> None:
        state.open_row(glasses, int(row))

    least = least_height(len(names), len(keys)) * (PRESENTING_SCALE if now.presenting else 1)
    height = f"max({least:.0f}px, 100vh - {7.6 if now.presenting else 10.5}rem - var(--note-height, 0px))"
    figure = comparison_figure(names, prediction, keys)
    note = f"{gap_note(prediction.reasons)} {property_notes(keys)}"
    chart(figure, "comparison", title, height, note=note, table=frame)
    panel(
        _table(names, glasses, now.basis, prediction, keys), "compared", open_glass, title=title, table=frame
    )
