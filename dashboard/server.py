"""The web server around the pages: `streamlit run dashboard/server.py`."""

import gc
import gzip
import sys
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from streamlit.url_util import make_url_path
from streamlit.web.server.server_util import get_url
from threadpoolctl import threadpool_limits

from dashboard.hosting import require_hosting
from dashboard.models import require_bundle, serves_private_data
from dashboard.security import Guard
from dashboard.sign_in import SignIn
from dashboard.widgets.chart import PLOTLY_SCRIPT
from engine.explore.design.seeds import sciglass_library
from engine.explore.nearest import common_components, nearest_evidence
from engine.explore.presets import PRESETS
from engine.explore.search import families


@cache
def _compressed_plotly() -> bytes:
    return gzip.compress((files("plotly") / "package_data" / "plotly.min.js").read_bytes(), 4)


def _serve_plotly(_request: Request) -> Response:
    headers = {"Content-Encoding": "gzip", "Cache-Control": "public, max-age=31536000, immutable"}
    return Response(_compressed_plotly(), headers=headers, media_type="text/javascript")


@asynccontextmanager
async def _preload(_app: st.App) -> AsyncIterator[None]:
    import_module("dashboard.app")
    _compressed_plotly()
    common_components()
    sciglass_library()
    families()
    nearest_evidence(next(iter(PRESETS.values())))
    # The matrices are small, and BLAS threads that spin while they wait take the other viewers' cores.
    threadpool_limits(1)
    # Frozen, the libraries' objects are not walked by each collection.
    gc.collect()
    gc.freeze()
    gc.collect()  # Python spaces full collections by the number of objects that the last one saw
    if not st.get_option("server.headless"):
        webbrowser.open(get_url(st.get_option("browser.serverAddress")))
    yield


def _middleware() -> list[Middleware]:
    private = serves_private_data()
    hosting = require_hosting(st.get_option("server.address"), private)
    if hosting.url and hosting.path.strip("/") != st.get_option("server.baseUrlPath").strip("/"):
        sys.exit(f"server.baseUrlPath must be {hosting.path!r}, the path of GLASSATLAS_URL.")
    guard = Middleware(Guard, hosting, private)
    return [guard, Middleware(SignIn, hosting)] if hosting.sign_in else [guard]


require_bundle()
SETTINGS: dict[str, Any] = {
    "script_path": Path(__file__).with_name("app.py"),
    "routes": [Route(make_url_path(st.get_option("server.baseUrlPath"), PLOTLY_SCRIPT), _serve_plotly)],
    "middleware": _middleware(),
    "lifespan": _preload,
}
app = st.App(**SETTINGS)
