"""One viewer's state: the workspace and each page's choices, kept in step with the address bar."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dashboard.link import SHARED_NAMES, UPLOAD_FLAG, Workspace, from_parameters, to_parameters
from engine.chemistry.composition import Compositions
from engine.errors import BundleError, InputError
from engine.explore.editing import single_glass
from engine.explore.presets import PRESETS
from engine.models.protocol import DEFAULT_MODEL

T = TypeVar("T")


@dataclass
class _Viewer:
    workspace: Workspace = field(default_factory=lambda: Workspace(PRESETS["Float glass"], "mol"))
    choices: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))  # by page
    page: str = ""
    shown: dict[str, str] = field(default_factory=dict)  # the choices that this run of the page asked for
    shown_model: str = ""  # the one that this run of the page predicted with, if any
    arrived: bool = False  # whether the address that the session began with has been read
    wants_home: bool = False
    uses_upload: bool = False
    link_had_upload: bool = False
    problems: list[str] = field(default_factory=list)


def _viewer() -> _Viewer:
    if "viewer" not in st.session_state:
        st.session_state["viewer"] = _Viewer()
    return st.session_state["viewer"]


def workspace() -> Workspace:
    return _viewer().workspace


def current_page() -> str:
    return _viewer().page


def shown_model() -> str:
    """Empty on a page that shows a study's results."""
    return _viewer().shown_model


def other_model() -> str:
    """The shown model's name where it is not the default, which titles and files must then state."""
    return "" if shown_model() == DEFAULT_MODEL else shown_model()


def set_shown_model(name: str) -> None:
    _viewer().shown_model = name


def set_workspace(changed: Workspace) -> None:
    _viewer().workspace = changed


def set_glass(glass: Compositions) -> None:
    set_workspace(workspace().with_glass(glass))


def open_glass(glass: Compositions) -> None:
    """Make this the current glass and go to `/`. Call it from a callback."""
    with reporting():
        set_glass(glass)
        _viewer().wants_home = True


def open_row(glasses: Compositions, row: int) -> None:
    open_glass(single_glass(glasses, row))


def take_home_request() -> bool:
    viewer = _viewer()
    wanted, viewer.wants_home = viewer.wants_home, False
    return wanted


def choice(name: str, default: str, read: Callable[[str], T]) -> T:
    """One of the page's own choices, which the link holds as text, default or not.

    `read` raises `ValueError` for a text that it cannot use; the viewer is told, and gets the default.
    """
    viewer = _viewer()
    text = viewer.choices[viewer.page].get(name, default)
    try:
        value = read(text)
    except ValueError as error:
        cause = f" {error}" if isinstance(error, InputError) else ""
        viewer.problems.append(f"The link's choice of “{name}” could not be used, so it was reset.{cause}")
        text, value = default, read(default)
    viewer.choices[viewer.page][name] = viewer.shown[name] = text
    return value


def set_choice(name: str, text: str | None) -> None:
    """None returns the choice to its default."""
    viewer = _viewer()
    viewer.choices[viewer.page].pop(name, None)
    if text is not None:
        viewer.choices[viewer.page][name] = text


def drop_stale_choice(name: str, default: str, offered: Container[str]) -> None:
    """For options that come and go with the glass or table, where losing one is no fault of the link."""
    if choice(name, default, str) not in offered:
        set_choice(name, None)


@contextmanager
def reporting() -> Iterator[None]:
    """Turns an error that was written for users into a message at the top of the page."""
    try:
        yield
    except (InputError, BundleError) as error:
        _viewer().problems.append(str(error))


def take_problems() -> list[str]:
    viewer = _viewer()
    problems, viewer.problems = viewer.problems, []
    return list(dict.fromkeys(problems))


def set_upload_in_use(in_use: bool) -> None:
    viewer = _viewer()
    viewer.uses_upload, viewer.link_had_upload = in_use, viewer.link_had_upload and not in_use


def correction_is_missing() -> bool:
    """Whether the view came from a link that was made with an upload which this viewer lacks."""
    return _viewer().link_had_upload


def accept_missing_correction() -> None:
    _viewer().link_had_upload = False


def read_link(page: str) -> None:
    """Follow the address bar where the viewer changed it: a new link, or Back and Forward."""
    viewer, link, context = _viewer(), st.query_params.to_dict(), get_script_run_ctx()
    # Any other run may carry an outdated address, sent before the answer to an edit reached the browser.
    if link and (not viewer.arrived or (context and context.is_history_navigation)):
        viewer.workspace, problems = from_parameters(link, viewer.workspace)
        viewer.problems += problems
        viewer.choices[page] = {name: text for name, text in link.items() if name not in SHARED_NAMES}
        viewer.link_had_upload = UPLOAD_FLAG in link
    viewer.page, viewer.shown, viewer.shown_model, viewer.arrived = page, {}, "", True


def write_link() -> None:
    viewer = _viewer()
    link = to_parameters(viewer.workspace) | viewer.shown
    if viewer.uses_upload or viewer.link_had_upload:
        link[UPLOAD_FLAG] = "1"
    if link != st.query_params.to_dict():
        st.query_params.from_dict(link)
