"""Tables of found glasses: a design's candidates, and measured records."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import streamlit as st

from dashboard import state
from dashboard.figures.selection import Axes, predicted_trace
from dashboard.figures.style import Trace
from dashboard.formatting import formula_text
from dashboard.widgets.downloads import table_downloads
from dashboard.widgets.markup import Markup, tag
from dashboard.widgets.panel import panel
from dashboard.widgets.tables import chosen_page, measured_cell, opener, predicted_cell, property_table
from engine.chemistry.composition import Compositions
from engine.chemistry.notation import subscripted
from engine.explore.design.results import CAVEAT, Candidates, Design
from engine.explore.nearest import measured_glasses
from engine.explore.search import formulas, records_export
from engine.explore.sections import citations
from engine.models.protocol import Model


def _chance_text(chance: float) -> str:
    return "<1%" if chance < 0.01 else ">99%" if chance > 0.99 else f"{chance:.0%}"


def brief_note(design: Design) -> str:
    return f"Brief: {design.brief}. {CAVEAT}"


def candidates_table(design: Design, found: Candidates, on_weigh: Callable[[int], None]) -> None:
    keys, has_targets = design.brief.keys, bool(design.brief.targets)
    prediction, results = design.judge.model.predict(found.glasses, keys), found.results

    def line(row: int) -> Markup:
        result = results.iloc[row]
        nearest = tag(
            "small",
            f"Nearest measured, {result['nearest_atoms_differing (%)']:.1f}% of atoms apart: ",
            f"{result['nearest_source']}, {subscripted(result['nearest_glass'].partition(' ')[0])}",
        )
        name = tag("th", opener(subscripted(found.formula(row)), f"open {row}"), nearest, css="text")
        chance = tag(
            "td", tag("b", _chance_text(result["chance"])), css="fall", style=f"--size:{result['chance']:.2f}"
        )
        weigh = tag("button", "Weigh", data_pick=f"weigh {row}", title="Show its weigh-out sheet")
        place = tag("td", tag("b", str(row + 1)), tag("small", weigh), css="text")
        cells = (predicted_cell(prediction, key, row, key in result["misses"].split()) for key in keys)
        return tag("tr", place, name, [chance] * has_targets, cells)

    def starting_line(glass: Compositions) -> Markup:
        name = tag("th", "Starting glass", tag("small", formula_text(glass, found.basis)), css="text")
        start = design.judge.model.predict(glass, keys)
        cells = (predicted_cell(start, key, 0) for key in keys)
        return tag("tr", tag("td"), name, [tag("td")] * has_targets, cells, css="own")

    def pick(event: str) -> None:
        action, row = event.split()
        if action == "open":
            state.open_glass(found.glass(int(row)))
        else:
            on_weigh(int(row))

    first = [
        tag("th"),
        tag("th", f"Composition ({found.basis}%)", css="text"),
        *[tag("th", "Chance", tag("small", "of\xa0all\xa0targets"))] * has_targets,
    ]
    lines = [] if (start := design.brief.start) is None else [starting_line(start)]  # the one to beat
    lines += map(line, range(len(results)))
    table = property_table(first, keys, lines, "found")
    panel(table, "candidates", pick, note=brief_note(design), table=found.export)


def open_record(row: int) -> None:
    """By its position in `measured_glasses()`."""
    state.open_glass(measured_glasses().take(np.array([row])).compositions())


def records_table(rows: np.ndarray, keys: Sequence[str]) -> None:
    """Measured records a page at a time, with their sources, and all of them as a download."""
    basis = state.workspace().basis
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="right"):
        shown = rows[chosen_page(len(rows), f"records-page-{hash(rows.tobytes())}")]
        st.space("stretch")
        table_downloads(
            lambda: records_export(measured_glasses().take(rows), basis), "sciglass-records", len(rows)
        )
    glasses = measured_glasses().take(shown)
    records, names, lines = glasses.records, formulas(glasses, basis, 1, subscripted).to_pylist(), []
    for at, source in enumerate(citations(records)):
        record = records.iloc[at]
        origin = (source, record["trade_name"], f"SciGlass table {record['table']}, glass {record['number']}")
        name = tag(
            "th",
            opener(names[at], shown[at]),
            tag("small", " · ".join(filter(None, origin))),
            css="text",
        )
        lines.append(tag("tr", name, (measured_cell(key, record[key]) for key in keys)))
    first = [tag("th", f"Composition ({basis}%) and source", css="text")]
    panel(
        property_table(first, keys, lines, "found"),
        "records",
        lambda row: open_record(int(row)),
        title="Measured glasses",
        table=lambda: records_export(glasses, basis),
    )


def candidates_trace(found: Candidates, model: Model, axes: Axes, legend: str) -> Trace:
    names = [f"{subscripted(found.formula(row))} ({found.basis}%)" for row in range(len(found.amounts))]
    return predicted_trace(model.predict(found.glasses, axes), axes, names, "candidate", legend)


def open_point(point: dict[str, Any], found: Candidates | None, star: Compositions | None) -> None:
    """Open the glass behind a click on a selection chart. `star` is the lone glass drawn as one."""
    if point["meta"] == "record":
        open_record(int(point["customdata"]))
    elif point["meta"] == "candidate" and found is not None:
        state.open_glass(found.glass(int(point["index"])))
    elif star is not None:
        state.open_row(star, 0)
