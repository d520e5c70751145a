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

from dashboard.hosting import PRIVATE_DATA_REFUSAL, Hosting, is_loopback

HEALTH_PATH = "/_stcore/health"
POLICY_VIOLATION = 1008  # a websocket's closing code
_PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via")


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


def _is_own_name(name: str, hosting: Hosting) -> bool:
    """Any other name may be a stranger's, pointed at this machine. A bare IP address cannot be."""
    try:
        ipaddress.ip_address(name)
    except ValueError:
        configured = (st.get_option("browser.serverAddress"), *st.get_option("server.allowedHosts"))
        known = ("localhost", socket.gethostname(), urlsplit(hosting.url).hostname, *configured)
        return any(fnmatchcase(name, own.lower()) for own in known if own)
    return True


def _is_direct_and_local(scope: Scope, headers: Headers, name: str) -> bool:
    """A proxy on this machine connects from loopback too, but its requests show where they came from."""
    ends = [(scope.get(end) or [None])[0] for end in ("client", "server")]
    proxied = any(header.startswith(_PROXY_HEADERS) for header in headers)
    return not proxied and all(map(is_loopback, (name, *ends)))


class Guard:
    """Runs before Streamlit's own origin check, which would ask another host for our public address."""

    def __init__(self, app: ASGIApp, hosting: Hosting, private: bool) -> None:
        self.app, self._hosting = app, hosting
        self._local_only = private and hosting.sign_in is None

    def _refusal(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        try:
            name = urlsplit(f"//{host}").hostname or ""
            own_origin = origin is None or urlsplit(origin).netloc == host
        except ValueError:
            return "The Host or Origin header is malformed."
        if self._local_only and not _is_direct_and_local(scope, headers, name):
            return PRIVATE_DATA_REFUSAL
        if not _is_own_name(name, self._hosting):
            return "The dashboard does not answer to this host name. Set GLASSATLAS_URL to its address."
        if not own_origin and origin not in st.get_option("server.corsAllowedOrigins"):
            return "The dashboard does not answer pages of other sites."
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
                if "/media/" in scope["path"]:  # a viewer's downloads
                    MutableHeaders(scope=message)["Cache-Control"] = "no-store"
                if self._hosting.https:  # behind a proxy, Streamlit cannot tell
                    message["headers"] = [
                        (name, value + b"; Secure" if name.lower() == b"set-cookie" else value)
                        for name, value in message["headers"]
                    ]
            await send(message)

        answer: ASGIApp = self.app
        if scope["type"] == "http" and (reason := self._refusal(scope)):
            answer = PlainTextResponse(reason, 403)
        elif scope["type"] == "websocket" and self._refusal(scope):
            answer = WebSocketClose(POLICY_VIOLATION)
        elif scope.get("path") == HEALTH_PATH:  # so that a probe need not know the sub-path
            scope = {**scope, "path": self._hosting.path + HEALTH_PATH}
        await answer(scope, receive, send_with_headers)
