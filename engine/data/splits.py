"""Which glasses are held out. A hash decides, so a glass is on the same side for every property and run."""

import zlib
from collections.abc import Iterable
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd

from engine.chemistry.elements import element_symbols
from engine.data.glasses import Glasses

Split = Literal["new-publication", "random"]
_TEST_FIFTH, _VALIDATION_FIFTH = 0, 1


def composition_texts(glasses: Glasses) -> pd.Series:
    """Such as `O667 Si333`: atoms per thousand, so that NaPO3 and Na2O + P2O5 are one composition."""
    per_mille = (glasses.atom_fractions() * 1000).rint()
    per_mille.eliminate_zeros()
    per_mille.sort_indices()
    words = np.char.add(
        np.array(element_symbols())[per_mille.indices], per_mille.data.astype(int).astype("U4")
    )
    listed = words.tolist()
    texts = [" ".join(listed[start:end]) for start, end in pairwise(per_mille.indptr.tolist())]
    return pd.Series(texts, index=glasses.records.index)


def _hashes(texts: Iterable[str]) -> np.ndarray:
    return np.array([zlib.crc32(text.encode()) for text in texts], dtype=np.int64)


def _fifths(glasses: Glasses, split: Split) -> np.ndarray:
    return _hashes(glasses.sources() if split == "new-publication" else composition_texts(glasses)) % 5


def is_test(glasses: Glasses, split: Split) -> np.ndarray:
    return _fifths(glasses, split) == _TEST_FIFTH


def is_validation(glasses: Glasses, split: Split) -> np.ndarray:
    """The glasses on which settings are chosen. None of them is a test glass."""
    return _fifths(glasses, split) == _VALIDATION_FIFTH


def source_folds(glasses: Glasses, n_folds: int) -> np.ndarray:
    """A fold number per glass that keeps each source whole, and is unrelated to the fifths above."""
    return _hashes(glasses.sources()) // 5 % n_folds
