"""A report: charts and tables as they were when added, each with where it came from."""

import base64
import json
import zlib
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple
from uuid import uuid4

from engine.errors import InputError

MOST_ITEMS = 30
MOST_CELLS = 3000
LONGEST_TITLE = 120
_MOST_BYTES = 8_000_000
_MOST_PACKED = 2_400_000  # characters that every browser lets a tab store
_FORMAT = 1
_GUESS_NOTE = "≈ marks a guess: no support, or no glass nearby."


class Cell(NamedTuple):
    text: str
    detail: str = ""  # the small print under it: a unit, an interval or a source
    guess: bool = False

    @property
    def marked(self) -> str:
        return f"≈ {self.text}" if self.guess else self.text


Table = list[list[Cell]]  # rows of equal length, the header first


@dataclass(frozen=True)
class Item:
    title: str
    origin: str  # glass, model, bundle version and any correction
    credit: str
    note: str = ""
    figure: str = ""  # Plotly's JSON, its colours still named by the theme's variables
    table: Table = field(default_factory=list)
    id: str = field(default_factory=lambda: uuid4().hex)

    def __post_init__(self) -> None:
        if (count := sum(map(len, self.table))) > MOST_CELLS:
            raise InputError(f"A table in the report may have {MOST_CELLS:,} cells, got {count:,}.")

    @property
    def small_print(self) -> list[str]:
        guesses = any(cell.guess for row in self.table for cell in row)
        return list(filter(None, (f"{self.note} {_GUESS_NOTE * guesses}".strip(), self.origin, self.credit)))


@dataclass(frozen=True)
class Report:
    title: str = "Glass Atlas report"
    items: tuple[Item, ...] = ()

    def with_item(self, item: Item) -> "Report":
        report = replace(self, items=(*self.without(item.id).items, item))
        if (
            len(report.items) > MOST_ITEMS
            or len(report._json()) > _MOST_BYTES
            or len(report.packed) > _MOST_PACKED
        ):
            raise InputError("The report is full. Download it, then remove some items.")
        return report

    def without(self, item_id: str) -> "Report":
        return replace(self, items=tuple(item for item in self.items if item.id != item_id))

    def retitled(self, item_id: str, title: str) -> "Report":
        items = (replace(item, title=title) if item.id == item_id else item for item in self.items)
        return replace(self, items=tuple(items))

    def moved(self, item_id: str, place: int) -> "Report":
        others = self.without(item_id).items
        chosen = (item for item in self.items if item.id == item_id)
        return replace(self, items=(*others[:place], *chosen, *others[place:]))

    def _json(self) -> bytes:
        return json.dumps({"format": _FORMAT, **asdict(self)}).encode()

    @cached_property
    def packed(self) -> str:
        """For the viewer's browser to keep."""
        return base64.b64encode(zlib.compress(self._json())).decode()


def _read_item(fields: dict[str, Any]) -> Item:
    rows = fields.pop("table")
    table = [[Cell(str(text), str(detail), bool(guess)) for text, detail, guess in row] for row in rows]
    return Item(table=table, **{name: str(text) for name, text in fields.items()})


def unpack(packed: str) -> Report:
    try:
        # Titles may have grown since the last item was added.
        content = json.loads(zlib.decompressobj().decompress(base64.b64decode(packed), _MOST_BYTES + 100_000))
        if content["format"] != _FORMAT:
            raise ValueError("another format")
        return Report(str(content["title"]), tuple(map(_read_item, content["items"][:MOST_ITEMS])))
    except (ValueError, KeyError, TypeError, AttributeError, zlib.error) as error:
        raise InputError("The report that this tab had kept could not be read.") from error
