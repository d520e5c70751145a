"""A Gaussian process on one laboratory's differences from `atlas`. Leading axes are separate laboratories."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.models.features import soft_root

_NOISE = 0.015  # a repeat's share of the variance. Merged records hold no repeats to learn it from.
_PRIOR_SURPRISE = 0.15  # the usual mean square of an error in half-widths
_PRIOR_WEIGHT = 3  # and how many measurements it counts as


def squared_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Between square roots of `features.coordinates`, which keeps a series of small additions apart."""
    first, second = soft_root(first.astype(float)), soft_root(second.astype(float))
    halves = (first**2).sum(-1)[..., :, None] + (second**2).sum(-1)[..., None, :]
    return np.maximum(halves / 2 - first @ second.mT, 0).astype(np.float32)


@dataclass(frozen=True)
class Kernel:
    """A laboratory offset, which fades over unlike chemistries, plus a local term. The variance is 1."""

    offset_share: float
    offset_length: float
    local_length: float

    def __call__(self, squared: np.ndarray) -> np.ndarray:
        offset, local = (
            np.exp(squared / -(self.offset_length**2)),
            np.exp(np.sqrt(squared) / -self.local_length),
        )
        return (1 - _NOISE) * (self.offset_share * offset + (1 - self.offset_share) * local)


@dataclass(frozen=True, eq=False)
class Process:
    """Conditioned on where the measurements lie."""

    whitening: np.ndarray  # the inverse Cholesky factor of their covariance, (..., n, n)

    @classmethod
    def at(cls, covariance: np.ndarray) -> Self:
        noisy = covariance.astype(float) + _NOISE * np.eye(covariance.shape[-1])
        return cls(np.linalg.inv(np.linalg.cholesky(noisy)))

    def weights(self, residuals: np.ndarray) -> np.ndarray:
        """Times the covariance with other glasses, these give the shifts there: (..., n, n_properties)."""
        return self.whitening.mT @ (self.whitening @ residuals)

    def unexplained(self, cross: np.ndarray) -> np.ndarray:
        """The share of the variance that is left, from covariances (..., n_glasses, n)."""
        explained = cross @ self.whitening.mT.astype(cross.dtype)
        return np.clip(1 - np.einsum("...i,...i", explained, explained), _NOISE, 1)

    def surprise(self, relative: np.ndarray) -> np.ndarray:
        """How rough these residuals are, given in half-widths: about 1 for a usual laboratory."""
        squares = ((self.whitening @ relative) ** 2).sum(axis=-2) / _PRIOR_SURPRISE
        return np.sqrt((_PRIOR_WEIGHT + squares) / (_PRIOR_WEIGHT + relative.shape[-2]))

    def left_out(self, residuals: np.ndarray) -> np.ndarray:
        """Each residual minus what the others predict for it."""
        return self.weights(residuals) / (self.whitening**2).sum(axis=-2)[..., None]


def width_factor(unexplained: np.ndarray, surprise: np.ndarray | float, scale: float) -> np.ndarray:
    """What the measurements do to an interval. Far from them it is 1."""
    return np.sqrt(unexplained) * (scale * surprise) ** (1 - unexplained)
