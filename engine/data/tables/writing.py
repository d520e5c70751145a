"""Writes tables as CSV or Excel: six significant digits, units in headers, and no cell a formula."""

import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, Literal
from uuid import uuid4

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter

from engine.chemistry.composition import Basis, Compositions
from engine.errors import InputError
from engine.properties import PROPERTIES

Format = Literal["csv", "xlsx"]

# What a spreadsheet would run as a formula; an apostrophe before it keeps it text. Where Excel splits at
# semicolons, it ignores the quotes around a field and starts a cell after each one.
_FORMULA = r"'*\s*[=+@-]"
_INNER_FORMULA = r"'*(?:[=@]|[-+]\pL+[(|])"
_INNER_BREAK = r"[;\t\r\n]\s*"
_HARMLESS = r"^(?:[-+]?[\d.,]+(?:[eE][-+]?\d+)?|-+)$"
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,10})(?:\.\d{1,15})?")  # not 007, nor a long serial number
_ROWS_AT_ONCE = 20_000


def amount_header(component: str, basis: Basis) -> str:
    return f"{component} ({basis}%)"


def composition_columns(glasses: Compositions, basis: Basis) -> pd.DataFrame:
    """A column per component, headed so that the reader finds the basis."""
    return pd.DataFrame(glasses.percent(basis), columns=[amount_header(c, basis) for c in glasses.components])


def header_with_unit(column: str) -> str:
    """`tg_pred` as `tg_pred (°C)`. Other columns keep their names."""
    key, _, part = column.rpartition("_")
    unit = PROPERTIES[key].unit if key in PROPERTIES and part in ("pred", "low", "high") else ""
    return f"{column} ({unit})" if unit else column


def six_digits(values: np.ndarray) -> np.ndarray:
    """Rounded to six significant digits; NaN where not finite."""
    with np.errstate(all="ignore"):
        places = np.nan_to_num(5 - np.floor(np.log10(np.abs(values))), posinf=0, neginf=0).clip(-300, 300)
        power = 10.0 ** np.abs(places)
        rounded = np.where(places < 0, np.rint(values / power) * power, np.rint(values * power) / power)
    return np.where(np.isfinite(rounded), rounded + 0.0, np.nan)


def _cells(column: pd.Series) -> pa.Array:
    """Numbers and truth values as they are, and everything else as text."""
    if pd.api.types.is_float_dtype(column):
        return pa.array(six_digits(column.to_numpy(float, na_value=np.nan)), from_pandas=True)
    if isinstance(column.dtype, pd.CategoricalDtype):
        return pa.array(column.cat.rename_categories(str)).cast(pa.string())
    if pd.api.types.is_numeric_dtype(column):
        return pa.array(column)
    return pa.chunked_array(pa.array(column.astype("str"))).combine_chunks().cast(pa.string())


def _blocks(frame: pd.DataFrame) -> Iterator[list[pa.Array]]:
    """The header, then the rows a block at a time, each as a list of columns."""
    yield [pa.array([header_with_unit(str(name))]) for name in frame.columns]
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        yield [_cells(column) for _, column in frame.iloc[start : start + _ROWS_AT_ONCE].items()]


def _csv_fields(cells: pa.Array) -> pa.Array:
    if pa.types.is_boolean(cells.type):
        return pc.if_else(cells, "True", "False")
    if not pa.types.is_string(cells.type):
        return cells.cast(pa.string())
    encoded = cells.dictionary_encode()
    texts = encoded.dictionary
    runs = pc.match_substring_regex(texts, f"^{_FORMULA}")
    runs = pc.and_not(runs, pc.match_substring_regex(texts, _HARMLESS))
    texts = pc.if_else(runs, pc.binary_join_element_wise("'", texts, ""), texts)
    texts = pc.replace_substring_regex(texts, f"({_INNER_BREAK})({_INNER_FORMULA})", r"\1'\2")
    in_quotes = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(texts, '[",;\t\r\n]'), in_quotes, texts).take(encoded.indices)


def without_formula_guards(cells: pa.Array) -> pa.Array:
    """Text from a CSV file as it was before this module wrote it."""
    cells = pc.replace_substring_regex(cells, f"^'({_FORMULA})", r"\1")
    return pc.replace_substring_regex(cells, f"({_INNER_BREAK})'({_INNER_FORMULA})", r"\1\2")


def _write_csv(frame: pd.DataFrame, file: BinaryIO, byte_order_mark: bool = True) -> None:
    if byte_order_mark:  # without it Excel garbles °C
        file.write("\ufeff".encode())
    for block in _blocks(frame):
        lines = pc.binary_join_element_wise(*map(_csv_fields, block), ",", null_handling="replace")
        file.write("\n".join([*lines.to_pylist(), ""]).encode())


def _write_xlsx(frame: pd.DataFrame, file: BinaryIO) -> None:
    with xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True}) as book:
        sheet = book.add_worksheet("Glasses")
        sheet.freeze_panes(1, 1)
        sheet.set_row(0, None, book.add_format({"bold": True}))
        for column, name in enumerate(frame.columns):
            sheet.set_column(column, column, min(max(len(header_with_unit(str(name))) + 2, 12), 40))
        rows = (row for block in _blocks(frame) for row in zip(*(c.to_pylist() for c in block), strict=True))
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                if not isinstance(cell, str):
                    sheet.write(row, column, cell)
                elif row and column and _PLAIN_NUMBER.fullmatch(cell):  # the first column holds names
                    sheet.write_number(row, column, float(cell))
                elif cell:
                    sheet.write_string(row, column, cell)


def table_bytes(frame: pd.DataFrame, file_format: Format) -> bytes:
    """A file's content, for a download. The index is not written."""
    file = io.BytesIO()
    (_write_xlsx if file_format == "xlsx" else _write_csv)(frame, file)
    return file.getvalue()


def print_csv(frame: pd.DataFrame, stream: BinaryIO) -> None:
    """For a pipe, whose reader expects no byte order mark."""
    _write_csv(frame, stream, byte_order_mark=False)


def check_output(path: Path, inputs: Iterable[Path | None] = ()) -> None:
    """Refuse a path that cannot take the result, before the work is done."""
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"The output must end in .csv or .xlsx, got {path.name!r}.")
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist.")
    if path.exists() and any(source and source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"The output would overwrite the input {path.name}. Choose another name.")


def write_table(frame: pd.DataFrame, path: Path) -> None:
    """Write the whole file or, on any failure, leave what was there."""
    check_output(path)
    draft = path.with_name(f".{uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode)  # a private file stays private
            (_write_xlsx if path.suffix.lower() == ".xlsx" else _write_csv)(frame, file)
        draft.replace(path)
    except (OSError, xlsxwriter.exceptions.FileCreateError) as error:
        raise InputError(f"Cannot write {path}: {getattr(error, 'strerror', error)}.") from error
    finally:
        draft.unlink(missing_ok=True)
