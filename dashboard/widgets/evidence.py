"""The tables of the evidence pages."""

from collections.abc import Iterable, Sequence
from functools import cache

import pandas as pd

from dashboard.formatting import MISSING, significant, with_unit
from dashboard.models import served_bundle
from dashboard.widgets.markup import Markup, tag
from dashboard.widgets.tables import wide_table
from engine.properties import PROPERTIES
from engine.studies.scores import error_ratios, geometric_mean

Cell = str | Markup


@cache
def study_table(name: str) -> pd.DataFrame:
    """One of the bundle's tables, shared by all viewers: do not change it in place."""
    return served_bundle().table(name)


def text_table(headers: Sequence[str], rows: Iterable[Sequence[Cell]], prose: bool = False) -> Markup:
    """The first cell of each row heads it. The others are numbers, or sentences if `prose`."""
    align = "text" if prose else ""
    head = [tag("th", headers[0], css="text"), *(tag("th", text, css=align) for text in headers[1:])]
    body = (
        tag("tr", tag("th", first, css="text"), (tag("td", cell, css=align) for cell in cells))
        for first, *cells in rows
    )
    return wide_table(head, body)


def _with_range(value: str, low: str, high: str, best: bool = False) -> Markup:
    return tag("span", tag("b", value) if best else value, " ", tag("small", f"({low}–{high})"))


def error_table(errors: pd.DataFrame, beside: str, measure: str = "mae") -> Markup:
    """A row per property and a column per model, the best in bold; then the ratio to `beside`."""
    models, ratios = errors["model"].unique(), error_ratios(errors, beside, measure)

    def cell(scores: pd.DataFrame, model: str) -> Cell:
        if model not in scores.index:
            return MISSING
        own = scores.loc[model]
        value, best = significant(own[measure]), own[measure] == scores[measure].min()
        if measure == "mae":
            return _with_range(value, significant(own["mae_low"], 2), significant(own["mae_high"], 2), best)
        return tag("b", value) if best else value

    def row(key: str) -> list[Cell]:
        scores = errors[errors["property"] == key].set_index("model")
        return [
            PROPERTIES[key].title,
            f"{scores['glasses'].iloc[0]:,}",
            *(cell(scores, model) for model in models),
        ]

    further = [key for key in errors["property"].unique() if key not in ratios.index]
    means = [f"÷ {beside}, geometric mean", "", *(f"{geometric_mean(ratios[model]):.2f}" for model in models)]
    summary = [[tag("b", text) for text in means]] if len(ratios) else []
    return text_table(
        ["Property", "Glasses", *models], [*map(row, ratios.index), *summary, *map(row, further)]
    )


def coverage_table(coverage: pd.DataFrame, key: str) -> Markup:
    def row(group: dict) -> list[Cell]:
        low, high = (f"{100 * group[name]:.0f}" for name in ("coverage_low", "coverage_high"))
        return [
            group["group"][0].upper() + group["group"][1:],
            f"{group['glasses']:,}",
            significant(group["mae"]),
            _with_range(f"{100 * group['coverage']:.1f}", low, high),
            f"{group['interval_score_ratio']:.2f}",
        ]

    error = f"Mean error ({unit})" if (unit := PROPERTIES[key].unit) else "Mean error"
    headers = [
        "Glasses of this kind",
        "Count",
        error,
        "Inside the 95% interval (%)",
        "Score ÷ a constant width's",
    ]
    return text_table(headers, map(row, coverage.to_dict("records")))


def expectation(key: str, scores: pd.Series) -> str:
    """One plain sentence from a row of `error_scores`."""
    median, mean = (with_unit(significant(scores[name], 2), key) for name in ("median_error", "mae"))
    return f"Half of all new glasses come within {median} of the prediction, and the mean error is {mean}."
