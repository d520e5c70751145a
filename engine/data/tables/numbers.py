"""Reads a column of cells as numbers, with the marks that analyses carry."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_NUMBER = (
    r"^[~≈']?\s*(?P<number>[-+]?(?:\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d*)?|\d[\d.,]*|[.,]\d+)(?:e[-+]?\d+)?)"
    r"\s*(?:(?:wt|mol)\.? ?)?%?"
    r"\s*(?:(?:±|\+/?-)\s*[\d.,]+ ?%?|\(±? ?[\d.,]+\))?$"  # its uncertainty
)
_WELL_FORMED = r"^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?$"
_NOTHING = (
    r"^(?:[-_/.…]*|n\.? ?[dabnm]\.?|#?n/[ad]|nan|null|none|nil|b\.? ?d\.?(?: ?l\.?)?|l\.?o\.?d\.?"
    r"|tr\.?|traces?|not (?:detected|determined|measured|analy[sz]ed)|below .*|[<≤] ?[a-z. ]+)$"
)
_BELOW_LIMIT = r"^[<≤]=? ?[\d.,]+ ?%?$"
_TRIAL_CELLS = 100
_BALANCE = r"^(?:bal\.?|balance|rest|remainder|rem\.?)$"


def matches(cells: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)


def _plain_numbers(written: pa.Array) -> pa.Array:
    """`1.050,5`, `1,050.5` and `1 050,5` as `1050.5`. A lone comma is a decimal mark."""
    written = pc.replace_substring_regex(written, "[ '’]", "")
    for grouping, decimal in (".,", ",."):
        grouped = pc.match_substring_regex(written, rf"^-?\d{{1,3}}(?:[{grouping}]\d{{3}})+[{decimal}]\d*$")
        written = pc.if_else(grouped, pc.replace_substring(written, grouping, ""), written)
    written = pc.replace_substring(written, ",", ".")
    return pc.if_else(pc.match_substring_regex(written, _WELL_FORMED), written, None)


@dataclass(frozen=True, eq=False)
class Numbers:
    values: np.ndarray  # NaN where a cell holds no number
    unreadable: np.ndarray  # neither a number, nor blank, nor a mark such as n.d. or <0.01
    balance: np.ndarray  # "bal.": whatever brings the total to 100

    @classmethod
    def read(cls, cells: pa.Array) -> Self:
        nowhere = np.zeros(len(cells), dtype=bool)
        try:
            numbers = pc.if_else(pc.equal(cells, ""), None, pc.replace_substring(cells, ",", "."))
            numbers[:_TRIAL_CELLS].cast(pa.float64())  # a cast that fails is slow, so fail early
            numbers = numbers.cast(pa.float64())
        except pa.ArrowInvalid:
            return cls._read_marked(cells)
        return cls(numbers.to_numpy(zero_copy_only=False), nowhere, nowhere)

    @classmethod
    def _read_marked(cls, cells: pa.Array) -> Self:
        encoded = cells.dictionary_encode()
        texts = pc.replace_substring_regex(encoded.dictionary, "[*†‡¹²³ᵃᵇᶜᵈ]+$", "")  # footnote marks
        texts = pc.utf8_lower(pc.utf8_trim_whitespace(pc.utf8_normalize(texts, "NFKC")))
        texts = pc.replace_substring_regex(texts, r"[\p{Pd}−]", "-")
        written = pc.struct_field(pc.extract_regex(texts, _NUMBER), "number")
        values = _plain_numbers(written).cast(pa.float64()).to_numpy(zero_copy_only=False)
        balance = matches(texts, _BALANCE)
        unreadable = np.isnan(values) & ~balance & ~matches(texts, f"{_NOTHING}|{_BELOW_LIMIT}")
        rows = encoded.indices.to_numpy()
        return cls(values[rows], unreadable[rows], balance[rows])

    @property
    def present(self) -> np.ndarray:
        return ~np.isnan(self.values)

    @property
    def mostly_numbers(self) -> bool:
        return bool(self.present.sum() > self.unreadable.sum())


def may_be_thousands(cells: pa.Array, marks: str) -> np.ndarray:
    """Cells such as `1,050`, which some read as 1050 and others as 1.05."""
    return matches(cells, rf"^\s*[1-9]\d{{0,2}}[{marks}]\d{{3}}(?:[^\d.,eE]|$)")
