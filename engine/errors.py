"""Errors whose messages are written for users."""

from collections.abc import Iterable


class InputError(ValueError):
    """A formula, table or option cannot be used. The message names the cause."""


class GlassRefused(InputError):
    """A model does not take glasses of this kind. `rows` are the positions in the batch of all of them."""

    def __init__(self, message: str, rows: Iterable[int] = ()) -> None:
        super().__init__(message)
        self.rows = tuple(map(int, rows))


class BundleError(RuntimeError):
    """A bundle is missing, damaged or too new. The message names the file and the mend."""


class MeasurementWarning(UserWarning):
    """A measured value looks like a typo or a unit slip. The message says whether it was left out."""
