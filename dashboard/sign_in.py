"""Sign-in in front of everything but the health check.

`st.login` would leave downloads and metrics open, drop a link's query and admit anyone. The server keeps
nothing: what it must remember travels in signed cookies, so any replica can answer any step.
"""

import logging
import time
from html import escape
from typing import NamedTuple
from urllib.parse import quote

from itsdangerous import BadData, URLSafeTimedSerializer
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from dashboard.hosting import SIGN_OUT_PATH, Hosting
from dashboard.identity import PROVIDER_ERRORS, Provider
from dashboard.security import HEALTH_PATH, POLICY_VIOLATION

SESSION_COOKIE = "glassatlas_session"
SESSION_SECONDS = 12 * 3600
_ATTEMPT_COOKIE = "glassatlas_attempt_"  # one per attempt, so that several tabs can sign in at once
_ATTEMPT_SECONDS = 15 * 60
_LARGEST_COOKIE = 3900  # browsers silently drop one above 4,096 bytes
_BEGIN, _CALLBACK = "/sign-in/", "/signed-in"
_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Glass Atlas</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<main style="font: 1.1rem/1.5 system-ui; max-width: 34rem; margin: 20vh auto; padding: 1rem">
<h1>Glass Atlas</h1><p>{}</p><p><a href="{}">Sign in</a></p></main></html>"""

_log = logging.getLogger(__name__)


class _Attempt(NamedTuple):
    state: str
    nonce: str
    code_verifier: str
    link: str  # what follows the public address and its slash, so that it cannot name another site


def _link(path: str, request: Request) -> str:
    query = request.scope["query_string"].decode("latin-1")
    return quote(path) + (f"?{query}" if query else "")


class SignIn:
    def __init__(self, app: ASGIApp, hosting: Hosting) -> None:
        assert hosting.sign_in is not None
        self.app, self._hosting, self._allowed = app, hosting, hosting.sign_in.allowed
        self._provider = Provider(hosting.sign_in, hosting.url + _CALLBACK)
        # The salts keep one kind of cookie from passing for the other, or for another dashboard's.
        self._sessions, self._attempts = (
            URLSafeTimedSerializer(hosting.sign_in.cookie_secret, salt=f"{kind} {hosting.url}")
            for kind in ("session", "attempt")
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await self._connect(scope, receive, send)
        elif response := await self._own_answer(Request(scope)):
            response.headers["Cache-Control"] = "no-store"
            await response(scope, receive, send)
        else:

            async def send_privately(message: Message) -> None:
                if message["type"] == "http.response.start":  # no proxy may keep a copy for others
                    headers = MutableHeaders(scope=message)
                    rules = headers.get("Cache-Control", "no-store").replace("public, ", "")
                    headers["Cache-Control"] = f"private, {rules}"
                await send(message)

            await self.app(scope, receive, send_privately)

    def _session_end(self, connection: HTTPConnection) -> float:
        """When this viewer's sign-in runs out. For anyone else, long ago."""
        cookie = connection.cookies.get(SESSION_COOKIE, "")
        try:
            address, signed = self._sessions.loads(cookie, return_timestamp=True)
        except BadData:
            return 0
        return signed.timestamp() + SESSION_SECONDS if self._allowed.admits(address) else 0

    async def _connect(self, scope: Scope, receive: Receive, send: Send) -> None:
        end, close = self._session_end(HTTPConnection(scope)), WebSocketClose(POLICY_VIOLATION)

        async def receive_while_signed_in() -> Message:
            message = await receive()
            if message["type"] != "websocket.receive" or time.time() < end:
                return message
            await close(scope, receive, send)
            return {"type": "websocket.disconnect", "code": POLICY_VIOLATION}

        await (self.app if time.time() < end else close)(scope, receive_while_signed_in, send)

    async def _own_answer(self, request: Request) -> Response | None:
        """None lets the request through."""
        path = request.scope["path"].removeprefix(self._hosting.path)
        if request.scope["path"] == self._hosting.path + HEALTH_PATH:
            return None
        if path == _CALLBACK:
            return await self._finish(request)
        if path.startswith(_BEGIN):
            return await self._begin(_link(path.removeprefix(_BEGIN), request))
        if path == SIGN_OUT_PATH:
            return self._with_cookie(self._page("You are signed out.", 200), SESSION_COOKIE)
        if time.time() < self._session_end(request):
            return None
        if request.method == "GET" and "text/html" in request.headers.get("accept", ""):
            # By way of the public address, where the attempt's cookie must be set.
            return RedirectResponse(self._hosting.url + _BEGIN + _link(path.lstrip("/"), request), 302)
        return PlainTextResponse("Sign in first: reload the page.", 401)

    async def _begin(self, link: str) -> Response:
        try:
            started = await self._provider.begin()
        except PROVIDER_ERRORS as error:
            return self._provider_failed(error, link)
        attempt = _Attempt(started["state"], started["nonce"], started["code_verifier"], link)
        if len(cookie := self._attempts.dumps(attempt)) > _LARGEST_COOKIE:
            return self._page(
                "This link is too long to keep during sign-in. Sign in, then open it again.", 414
            )
        response = RedirectResponse(started["url"], 302)
        return self._with_cookie(response, _ATTEMPT_COOKIE + attempt.state, cookie, _ATTEMPT_SECONDS)

    async def _finish(self, request: Request) -> Response:
        state = request.query_params.get("state", "")
        try:
            cookie = request.cookies.get(_ATTEMPT_COOKIE + state, "")
            attempt = _Attempt(*self._attempts.loads(cookie, max_age=_ATTEMPT_SECONDS))
            if attempt.state != state:
                raise BadData("another attempt's cookie")
        except BadData:
            return self._page(
                "This sign-in is too old, or began in another browser. Open your link again.", 400
            )
        response = await self._decide(attempt, request.query_params.get("code"))
        return self._with_cookie(response, _ATTEMPT_COOKIE + state)

    async def _decide(self, attempt: _Attempt, code: str | None) -> Response:
        if not code:
            return self._page("The identity provider did not sign you in.", 403, attempt.link)
        try:
            address = await self._provider.verified_address(code, attempt.nonce, attempt.code_verifier)
        except PROVIDER_ERRORS as error:
            return self._provider_failed(error, attempt.link)
        if address is None:
            return self._page("The identity provider has not verified your email address.", 403, attempt.link)
        if not self._allowed.admits(address):
            return self._page(f"{address} is not on this dashboard's list. Ask its host.", 403, attempt.link)
        response = RedirectResponse(f"{self._hosting.url}/{attempt.link}", 303)
        return self._with_cookie(response, SESSION_COOKIE, self._sessions.dumps(address), SESSION_SECONDS)

    def _provider_failed(self, error: Exception, link: str) -> Response:
        _log.warning("Sign-in failed at the identity provider: %r", error)
        message = "The identity provider gave no usable answer. The dashboard's log has the reason."
        return self._page(message, 502, link)

    def _page(self, message: str, status: int, link: str = "") -> Response:
        return HTMLResponse(_PAGE.format(escape(message), escape(self._hosting.url + _BEGIN + link)), status)

    def _with_cookie(self, response: Response, name: str, value: str = "", seconds: int = 0) -> Response:
        """Without a value, the cookie is removed. `Guard` marks it Secure, as it does Streamlit's."""
        path = self._hosting.path + ("" if name == SESSION_COOKIE else _CALLBACK)
        response.set_cookie(name, value, seconds, path=path or "/", httponly=True, samesite="lax")
        return response
