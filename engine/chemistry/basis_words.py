"""The many spellings of mol% and wt%."""

import re

from engine.chemistry.composition import Basis

_SHARE = r"(?:%|per\s?cent(?:ages?)?|pct|fractions?|frac\b|prozent|anteile?|/o\b)"
_GAP = r"[\s._-]{0,3}"


def _spellings(words: str, alone: str) -> re.Pattern[str]:
    """`words` state the basis beside a percent sign; `alone` do so without one."""
    return re.compile(
        rf"(?:(?:(?<![^\W\d_])|(?<=(?-i:O))(?=(?-i:wt|mol)))(?:{words}){_GAP}{_SHARE}"
        rf"|(?<=[(\[])(?=\w{{4}})(?:{words})(?=[)\]])"
        rf"|(?:%|percent|pct){_GAP}\(?(?:(?:by|en|in|em)\s)?(?:{words})(?![^\W\d_])\.?"
        rf"|(?<![^\W\d_])(?<!/)(?<!/ )(?:{alone})(?![^\W\d_])(?!-1|−1)\.?)",
        re.IGNORECASE,
    )


_PATTERNS: dict[Basis, re.Pattern[str]] = {
    "wt": _spellings(
        "weight|wght|wgt|wt|massique|massen?|massa|masa|mass|mas|ma|gewichts|gew|poids|pds|peso|w/w|m/m"
        "|(?-i:w)|мас+|вес",
        r"by\s(?:weight|mass)|(?<!mol\s)(?<!mol\.\s)wt|w/w|g/100\s?g",
    ),
    "mol": _spellings(
        "molaire|molar|moles?|molen|mol|atomic|atom|at|мол", r"by\smoles?|mol(?!\.?\s(?:wt|weight|mass|vol))"
    ),
}


def split_basis(text: str, gap: str = " ") -> tuple[str, set[Basis]]:
    """The text with `gap` in place of its words for a basis, and the bases that they name."""
    bases: set[Basis] = set()
    for basis, pattern in _PATTERNS.items():
        text, found = pattern.subn(gap, text)
        if found:
            bases.add(basis)
    return text, bases
