"""Glass Atlas's engine: predicted glass properties with calibrated intervals."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that `glassatlas --help` does not wait for pandas.
_PUBLIC = {
    "predict": "engine.api",
    "design": "engine.explore.design.api",
    "InputError": "engine.errors",
    "BundleError": "engine.errors",
    "MeasurementWarning": "engine.errors",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'engine' has no attribute {name!r}")
    return getattr(import_module(_PUBLIC[name]), name)
