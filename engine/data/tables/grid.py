"""A sheet's cells as text, held in one array so that rows and columns are equally quick to take."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_ROWS_AT_ONCE = 2_000


@dataclass(frozen=True, eq=False)
class Grid:
    cells: pa.Array  # row after row, then one empty cell that stands for all missing ones
    starts: np.ndarray  # of each row in `cells`
    widths: np.ndarray  # rows may differ in length
    numbers: np.ndarray  # of each row in the file, from 1; blank rows are left out
    name: str = ""  # the sheet's
    transposed: bool = False
    ends_abruptly: bool = False  # text with no line break after its last row

    @classmethod
    def from_rows(cls, rows: Iterable[Sequence[str]], name: str = "") -> Self:
        remaining = iter(rows)
        cells, widths, filled = [], [np.empty(0, int)], [np.empty(0, bool)]
        while block := list(islice(remaining, _ROWS_AT_ONCE)):
            lists = pa.array(block, pa.list_(pa.large_string()))
            offsets = lists.offsets.to_numpy()
            has_text = pc.not_equal(pc.utf8_trim_whitespace(lists.values), "").to_numpy(zero_copy_only=False)
            cells.append(lists.values)
            widths.append(np.diff(offsets))
            filled.append(np.diff(np.r_[0, has_text.cumsum()][offsets]) > 0)
        width, kept = np.concatenate(widths), np.flatnonzero(np.concatenate(filled))
        text = pa.concat_arrays([*cells, pa.array([""], pa.large_string())])
        return cls(text, (width.cumsum() - width)[kept], width[kept], kept + 1, name)

    @property
    def shape(self) -> tuple[int, int]:
        shape = len(self.widths), int(self.widths.max(initial=0))
        return shape[::-1] if self.transposed else shape

    def transpose(self) -> Self:
        return replace(self, transposed=not self.transposed)

    def take(self, rows: np.ndarray | int, columns: np.ndarray | int) -> pa.Array:
        """Cells along one row or one column."""
        line, field = (columns, rows) if self.transposed else (rows, columns)
        return self.cells.take(
            np.where(field < self.widths[line], self.starts[line] + field, len(self.cells) - 1)
        )

    def row(self, row: int, width: int) -> list[str]:
        return [cell.strip() for cell in self.take(row, np.arange(min(width, self.shape[1]))).to_pylist()]

    def place(self, row: int) -> str:
        """Where the user finds this row."""
        return f"column {row + 1}" if self.transposed else f"row {self.numbers[row]}"
