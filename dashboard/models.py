"""The bundle being served, and the model that a viewer predicts with."""

import os
import sys
from functools import cache
from pathlib import Path

from engine.bundle import Bundle, load_bundle
from engine.errors import BundleError
from engine.models.protocol import Model

BUNDLE_VARIABLE = "GLASSATLAS_BUNDLE"


@cache
def served_bundle() -> Bundle:
    """Read once, so that no change on disk can break a running server."""
    folder = os.environ.get(BUNDLE_VARIABLE)
    return load_bundle(Path(folder) if folder else None)


def current_model() -> Model:
    """It may be this viewer's alone, so keep its results out of caches that viewers share."""
    return served_bundle().model("atlas")


def require_bundle() -> None:
    """Stop the start, with the reason, unless the bundle can be served."""
    try:
        served_bundle().model("atlas")
    except BundleError as error:
        sys.exit(str(error))
