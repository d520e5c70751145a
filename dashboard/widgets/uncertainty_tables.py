"""The tables of `/uncertainty`."""

import pandas as pd

from dashboard.formatting import number, supported_decimals, with_unit
from dashboard.widgets.evidence import Cell, text_table
from dashboard.widgets.markup import Markup, tag
from engine.properties import PROPERTIES
from engine.studies.uncertainty_published import BASELINES, BEST_SINGLE, MIXTURE, PUBLISHED


def amount(value: float, key: str) -> str:
    """An error or a σ, to two digits and with its unit."""
    return with_unit(number(value, max(int(supported_decimals(key, abs(value))), 0)), key)


def split_scores_table(scores: pd.DataFrame) -> Markup:
    """One property's rows of `scores`."""
    by_model = scores.set_index("model")[["train", "validation", "test"]]
    rows = ([model, *(number(r2, 3) for r2 in by_model.loc[model])] for model in (MIXTURE, BEST_SINGLE))
    return text_table(["R²", "Train", "Validation", "Test"], rows)


def comparison_table(scores: pd.DataFrame) -> Markup:
    """Test R² by property and model, the best of the study's in bold, each beside the paper's."""
    ours, models = scores.set_index(["property", "model"])["test"], [*BASELINES, BEST_SINGLE, MIXTURE]

    def cell(key: str, model: str) -> Cell:
        text = number(ours[key, model], 3)
        shown = tag("b", text) if ours[key, model] == ours[key][models].max() else text
        published = (
            [" ", tag("small", f"paper {PUBLISHED.loc[key, model]:.2f}")] if model in PUBLISHED else []
        )
        return tag("span", shown, published)

    rows = (
        [PROPERTIES[key].label, *(cell(key, model) for model in [*models, "atlas"])]
        for key in scores["property"].unique()
    )
    return text_table(["Test R²", *models, "atlas"], rows)


def summary_table(summary: pd.DataFrame, search: pd.DataFrame) -> Markup:
    rows = (
        [
            PROPERTIES[row["property"]].label,
            f"{row['glasses']:,}",
            str(row["components"]),
            f"{row['kernel']}, {row['rate']:g}, {row['weight_decay']:g}",
            amount(row["noise"], row["property"]),
            f"{100 * row['coverage']:.1f}",
            *(number(row[ratio], 2) for ratio in ("corner_ratio", "rarity_ratio")),
        ]
        for row in summary.merge(search[search["chosen"]], on="property").to_dict("records")
    )
    headers = [
        "Property",
        "Glasses",
        "Components",
        "Kernel, rate, decay",
        "Noise",
        "Inside 95% (%)",
        "Soda corner ÷ common",
        "Rare ÷ common",
    ]
    return text_table(headers, rows)
