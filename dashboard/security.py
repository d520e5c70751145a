"""Checks of host and origin, and the headers that keep a page from reaching any other host."""

import base64
import hashlib
import ipaddress
import re
import socket
from fnmatch import fnmatchcase
from importlib.resources import files
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose


def _inline_script_hashes() -> str:
    page = (files("streamlit") / "static" / "index.html").read_bytes()
    digests = (hashlib.sha256(code).digest() for code in re.findall(rb"(?s)<script>(.*?)</script>", page))
    return " ".join(f"'sha256-{base64.b64encode(digest).decode()}'" for digest in digests)


_POLICY = (
    "default-src 'self'",
    f"script-src 'self' blob: {_inline_script_hashes()}",  # Streamlit loads components' code from blobs
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data: blob:",
    "font-src 'self' data:",
    "object-src 'none'",
    "base-uri 'self'",
    "form-action 'self'",
    "frame-ancestors 'self'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # the address holds the viewer's glass
}


def _is_own_name(name: str) -> bool:
    """Any other name may be a stranger's, pointed at this machine. A bare IP address cannot be."""
    try:
        ipaddress.ip_address(name)
    except ValueError:
        configured = (st.get_option("browser.serverAddress"), *st.get_option("server.allowedHosts"))
        return any(fnmatchcase(name, own.lower()) for own in ("localhost", socket.gethostname(), *configured))
    return True


def _refusal(headers: Headers) -> str | None:
    host, origin = headers.get("host", ""), headers.get("origin")
    try:
        own_host = _is_own_name(urlsplit(f"//{host}").hostname or "")
        own_origin = origin is None or urlsplit(origin).netloc == host
    except ValueError:
        return "The Host or Origin header is malformed."
    if not own_host:
        return "The dashboard does not answer to this host name. Add it to STREAMLIT_SERVER_ALLOWED_HOSTS."
    if not own_origin and origin not in st.get_option("server.corsAllowedOrigins"):
        return "The dashboard does not answer pages of other sites."
    return None


class Guard:
    """Runs before Streamlit's own origin check, which would ask another host for our public address."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer: ASGIApp = self.app
        if scope["type"] != "lifespan" and (reason := _refusal(Headers(scope=scope))):
            answer = PlainTextResponse(reason, 403) if scope["type"] == "http" else WebSocketClose(1008)
        await answer(scope, receive, send_with_headers)
