"""The bundle being served, and the model that a viewer predicts with."""

import os
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import streamlit as st

from dashboard import state
from dashboard.host_file import HostFile
from engine.bundle import Bundle, load_bundle
from engine.errors import BundleError, InputError
from engine.models.corrected import Corrected, Measured, correct, joined
from engine.models.gaps import WithGaps
from engine.models.protocol import DEFAULT_MODEL, Model
from engine.properties import PROPERTIES

BUNDLE_VARIABLE = "GLASSATLAS_BUNDLE"
MEASUREMENTS_VARIABLE = "GLASSATLAS_MEASUREMENTS"
_UPLOAD = "uploaded-measurements"
_MOST_NAMED = 3


@dataclass(frozen=True, eq=False)
class _Upload:
    """Kept in its viewer's session and nowhere else."""

    measured: Measured
    team: Corrected | None  # the version of the host's file that `model` includes
    model: Corrected


@cache
def served_bundle() -> Bundle:
    """Read once, so that no change on disk can break a running server."""
    folder = os.environ.get(BUNDLE_VARIABLE)
    return load_bundle(Path(folder) if folder else None)


def first_model_name() -> str:
    """`atlas`, unless the bundle holds a paper's study alone."""
    return next(iter(served_bundle().model_names), DEFAULT_MODEL)


def correctable_model() -> Model:
    """The model that measurements correct, whichever one a link names."""
    return served_bundle().model(DEFAULT_MODEL)


@cache
def _host_file() -> HostFile | None:
    path = os.environ.get(MEASUREMENTS_VARIABLE)
    return HostFile(Path(path), correctable_model()) if path else None


def require_bundle() -> None:
    """Stop the start, with the reason, unless the bundle and the host's measurements can be served."""
    try:
        served_bundle().model(first_model_name())
        _host_file()
    except (BundleError, InputError) as error:
        sys.exit(str(error))


def require_study(name: str) -> None:
    if name not in served_bundle().manifest["parts"]:
        raise InputError(
            f"This bundle holds no {name} study. Add one with: glassatlas train {name} --out DIR"
        )


def serves_private_data() -> bool:
    return bool(os.environ.get(MEASUREMENTS_VARIABLE)) or served_bundle().private


def _team_correction() -> Corrected | None:
    file = _host_file()
    return file.current() if file else None


def host_file_problem() -> str:
    """Why the latest edit of the host's file is not in use. Empty if it is."""
    file = _host_file()
    return file.problem if file else ""


def uses_upload() -> bool:
    return _UPLOAD in st.session_state


def set_upload(measured: Measured) -> None:
    """Correct this viewer's model. After an `InputError`, what was in use stays so."""
    team = _team_correction()
    both = joined(team.measured, measured) if team else measured
    st.session_state[_UPLOAD] = _Upload(measured, team, correct(correctable_model(), *both))


def remove_upload() -> None:
    st.session_state.pop(_UPLOAD, None)


def current_correction() -> Corrected | None:
    team = _team_correction()
    if not uses_upload():
        return team
    if st.session_state[_UPLOAD].team is not team:
        try:
            set_upload(st.session_state[_UPLOAD].measured)
        except InputError as error:  # the two together have outgrown the limit
            remove_upload()
            raise InputError(f"The team's file has grown, so your upload was removed. {error}") from error
    return st.session_state[_UPLOAD].model


def atlas_model() -> Model:
    """With any measurements. It may be this viewer's alone, so keep its results out of shared caches."""
    state.set_shown_model(DEFAULT_MODEL)
    return current_correction() or correctable_model()


def current_model() -> Model:
    """The one that the viewer chose. Any but `atlas` may leave gaps, and takes no measurements."""
    name = state.workspace().model
    if name == DEFAULT_MODEL:
        return atlas_model()
    state.set_shown_model(name)
    return WithGaps(served_bundle().model(name), served_bundle().glass_nearby)


def correction_note(pointer: str = "") -> str:
    """One short line for every page and slide, with `pointer` after a fault. Empty without measurements."""
    if (correction := current_correction()) is None:
        return ""
    used = correction.review[correction.review["used"]]
    labels = [PROPERTIES[key].label for key in used["property"].unique()]
    named = ", ".join(labels) if len(labels) <= _MOST_NAMED else f"{len(labels)} properties"
    whose = "your" if uses_upload() else "the team's"
    parts = [f"Corrected with {used['row'].nunique():,} of {whose} measured glasses: {named}"] * bool(labels)
    if left_out := len(correction.review) - len(used):
        parts.append(f"{left_out:,} measured value{'s' * (left_out > 1)} left out{pointer}")
    if host_file_problem():
        parts.append(f"The team's file has an error, so its last good version is in use{pointer}")
    return ". ".join(parts)
