"""A bundle: a folder of safetensors and Parquet files under one JSON manifest. Nothing is pickled."""

import hashlib
import io
import json
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, cast

import numpy as np
import pandas as pd
import safetensors.numpy

from engine.chemistry.composition import Compositions
from engine.errors import BundleError, InputError
from engine.models.atlas import Atlas
from engine.models.binary_networks import BLIND, INFORMED
from engine.models.protocol import Model
from engine.paths import SHIPPED_BUNDLE

FORMAT_VERSION = 1
_MANIFEST = "manifest.json"
_PAPER_MODELS = {
    "kiss-gp": "engine.models.kiss_gp:KissGP",
    **dict.fromkeys((INFORMED, *BLIND), "engine.models.binary_ensemble:BinaryEnsemble"),
}
_MEND = "Reinstall Glass Atlas, or make the bundle again with `glassatlas train --out DIR`."


@dataclass(frozen=True)
class Part:
    """One model or study. Its files are `<part>.safetensors` and `<part>.<table>.parquet`."""

    info: dict[str, Any]  # goes into the manifest
    arrays: Mapping[str, np.ndarray] = field(default_factory=dict)
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)


class Bundle:
    """Read whole and checked at once, so that a later change on disk cannot mix two versions."""

    def __init__(self, folder: Path) -> None:
        self.manifest = _read_manifest(folder)
        self._files = {
            name: _read_file(folder / name, digest) for name, digest in self.manifest["files"].items()
        }
        self._models: dict[str, Model] = {}

    @property
    def model_names(self) -> tuple[str, ...]:
        return tuple(name for name in ("atlas", *_PAPER_MODELS) if name in self.manifest["parts"])

    @property
    def version(self) -> str:
        """Changes whenever any file does."""
        return _digest("".join(self.manifest["files"].values()).encode())[:8]

    @property
    def private(self) -> bool:
        """Whether anything in it was trained on a team's own measurements."""
        return any(part.get("private") for part in self.manifest["parts"].values())

    def model(self, name: str) -> Model:
        """Built on first use."""
        if name not in self.model_names:
            raise InputError(f"This bundle has no model {name!r}. {self._other_models(name)}")
        if name not in self._models:
            contents = self.manifest["parts"][name]["properties"], self.arrays(name)
            self._models[name] = (
                Atlas(*contents)
                if name == "atlas"
                else resolve_name(_PAPER_MODELS[name])(*contents, self.glass_nearby)
            )
        return self._models[name]

    def _other_models(self, name: str) -> str:
        choices = f"Choose from: {', '.join(self.model_names)}."
        if name in BLIND:
            return f"{choices} `glassatlas train extrapolation --out DIR` makes a bundle that has it."
        return choices

    def glass_nearby(self, glasses: Compositions) -> np.ndarray:
        """A fact about the measured glasses, so every model takes it from `atlas`, which saw them all."""
        holder = self if "atlas" in self.model_names else load_bundle()
        return cast(Atlas, holder.model("atlas")).glass_nearby(glasses)

    def arrays(self, part: str) -> dict[str, np.ndarray]:
        return safetensors.numpy.load(self._files[f"{part}.safetensors"])

    def has_table(self, name: str) -> bool:
        return f"{name}.parquet" in self._files

    def table(self, name: str) -> pd.DataFrame:
        """Such as `atlas.cleaning_counts`."""
        if not self.has_table(name):
            raise BundleError(f"This bundle has no {name}.parquet. {_MEND}")
        return pd.read_parquet(io.BytesIO(self._files[f"{name}.parquet"]))


def load_bundle(folder: Path | str | None = None) -> Bundle:
    """The shipped bundle unless a folder is named. It is read again only when it has been rewritten."""
    path = SHIPPED_BUNDLE if folder is None else Path(folder).resolve()
    if not (path / _MANIFEST).is_file():
        raise BundleError(f"{path / _MANIFEST} is missing, so this folder is no bundle. {_MEND}")
    return _load_bundle(path, (path / _MANIFEST).stat().st_mtime_ns)


@lru_cache(maxsize=2)
def _load_bundle(folder: Path, written: int) -> Bundle:
    return Bundle(folder)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / _MANIFEST
    try:
        manifest = json.loads(path.read_bytes())
        if manifest["format"] > FORMAT_VERSION:
            raise BundleError(
                f"{path} has format {manifest['format']}, and this Glass Atlas reads up to format "
                f"{FORMAT_VERSION}. Upgrade Glass Atlas."
            )
        if manifest.pop("checksum") != _digest(json.dumps(manifest, sort_keys=True).encode()):
            raise ValueError("its checksum differs")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise BundleError(f"{path} is damaged. {_MEND}") from error
    return manifest


def _read_file(path: Path, digest: str) -> bytes:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise BundleError(f"{path} cannot be read: {error.strerror}. {_MEND}") from error
    if _digest(content) != digest:
        raise BundleError(f"{path} is damaged: its checksum differs from the manifest's. {_MEND}")
    return content


def check_destination(folder: Path) -> None:
    """Refuse a folder whose files `write_bundle` would destroy."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a new or empty folder for the bundle.")
    owned = {_MANIFEST, *Bundle(folder).manifest["files"]} if (folder / _MANIFEST).exists() else set()
    if others := sorted(path.name for path in folder.iterdir() if path.name not in owned):
        raise InputError(
            f"{folder} holds {others[0]}, which is no part of a bundle. Name a new or empty folder."
        )


def write_bundle(folder: Path, parts: Mapping[str, Part]) -> None:
    """Add or replace these parts, keeping the folder's others. It is written whole or not at all."""
    folder = folder.resolve()
    check_destination(folder)
    infos: dict[str, Any] = {}
    files: dict[str, bytes] = {}
    if (folder / _MANIFEST).exists():
        old = Bundle(folder)
        infos = old.manifest["parts"]
        files = {name: content for name, content in old._files.items() if name.split(".")[0] not in parts}
    for name, part in parts.items():
        infos[name] = part.info
        if part.arrays:
            arrays = {key: np.ascontiguousarray(array) for key, array in part.arrays.items()}
            files[f"{name}.safetensors"] = safetensors.numpy.save(arrays)
        for key, table in part.tables.items():
            files[f"{name}.{key}.parquet"] = table.to_parquet(compression="zstd", compression_level=15)

    digests = {name: _digest(files[name]) for name in sorted(files)}
    manifest: dict[str, Any] = {"format": FORMAT_VERSION, "parts": infos, "files": digests}
    manifest["checksum"] = _digest(json.dumps(manifest, sort_keys=True).encode())
    files[_MANIFEST] = json.dumps(manifest, indent=2).encode() + b"\n"
    _replace_folder(folder, files)


def _replace_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}-") as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        new.mkdir()
        for name, content in files.items():
            (new / name).write_bytes(content)
        try:
            if folder.exists():
                folder.rename(old)
            new.rename(folder)
        finally:
            if old.exists() and not folder.exists():
                old.rename(folder)
