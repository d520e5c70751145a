"""A grid of small charts, one for each property."""

from dataclasses import dataclass
from math import ceil

from dashboard.figures.style import BACKGROUND, MUTED
from engine.properties import PROPERTIES

_COLUMNS = 3


@dataclass(frozen=True)
class Panel:
    x: str  # its axes, as traces name them
    y: str
    across: tuple[float, float]  # its place, in shares of the figure
    up: tuple[float, float]
    leftmost: bool
    lowest: bool

    def axes(self, across: dict, up: dict) -> dict[str, dict]:
        """Layout entries, with these further settings."""
        return {
            f"xaxis{self.x[1:]}": {"domain": self.across, "anchor": self.y, "fixedrange": True} | across,
            f"yaxis{self.y[1:]}": {"domain": self.up, "anchor": self.x, "fixedrange": True} | up,
        }

    def heading(self, key: str) -> dict:
        row = PROPERTIES[key]
        return {
            "text": f"<b>{row.label}</b>{row.title.removeprefix(row.label)}",
            "xref": "paper",
            "yref": "paper",
            "x": self.across[0],
            "y": self.up[1],
            "xanchor": "left",
            "yanchor": "bottom",
            "showarrow": False,
            "font": {"size": 16},
        }

    def remark(self, text: str, yref: str, y: float) -> dict:
        """Small text in the middle of its width."""
        return {
            "text": text,
            "xref": f"{self.x} domain",
            "yref": yref,
            "x": 0.5,
            "y": y,
            "showarrow": False,
            "bgcolor": BACKGROUND,
            "font": {"size": 14, "color": MUTED},
        }


def row_count(panels: int) -> int:
    return ceil(panels / _COLUMNS)


def panel_grid(count: int, column_gap: float, row_gap: float) -> list[Panel]:
    """The gaps are shares of a column and of a row."""
    columns, rows = min(count, _COLUMNS), row_count(count)
    column_gap, row_gap = column_gap / (columns - column_gap), row_gap / (rows - row_gap)
    width, height = (1 + column_gap) / columns, (1 + row_gap) / rows
    panels = []
    for at in range(count):
        row, column = divmod(at, columns)
        suffix, left, top = at + 1 if at else "", column * width, 1 - row * height
        across, up = (left, min(left + width - column_gap, 1)), (max(top - height + row_gap, 0), top)
        panels.append(Panel(f"x{suffix}", f"y{suffix}", across, up, column == 0, row == rows - 1))
    return panels
