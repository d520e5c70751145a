"""Errors whose messages are written for users."""


class InputError(ValueError):
    """A formula, table or option cannot be used. The message names the cause."""


class BundleError(RuntimeError):
    """A bundle is missing, damaged or too new. The message names the file and the mend."""


class MeasurementWarning(UserWarning):
    """A measured value looks like a typo or a unit slip. The message says whether it was left out."""
