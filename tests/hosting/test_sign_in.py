"""Sign-in and the guard, around a stand-in for the pages."""

import secrets
import time
from types import SimpleNamespace

import httpx2
import pytest
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient
from starlette.websockets import WebSocket, WebSocketDisconnect

from dashboard import sign_in as sign_in_module
from dashboard.hosting import Hosting, read_hosting
from dashboard.security import Guard
from dashboard.sign_in import SESSION_COOKIE, SESSION_SECONDS, SignIn
from tests.hosting.provider import OTHER_KEY

# Requests to the dashboard stay inside this process.
ORIGIN = "https://glass.example.org"
URL = f"{ORIGIN}/atlas"
STREAM = "wss://glass.example.org/atlas/_stcore/stream"
PAGE = {"Accept": "text/html"}


async def pages(scope, receive, send):
    if scope["type"] == "http":
        await PlainTextResponse("private", headers={"Cache-Control": "public, max-age=60"})(
            scope, receive, send
        )
        return
    socket = WebSocket(scope, receive, send)
    await socket.accept()
    async for text in socket.iter_text():
        await socket.send_text(text)


@pytest.fixture
def replica(provider):
    def start(cookies=None, **changes):
        hosting = read_hosting(provider.settings(URL) | changes)
        app = Guard(SignIn(pages, hosting), hosting, private=True)
        return TestClient(app, base_url=ORIGIN, follow_redirects=False, cookies=cookies)

    return start


def callback(client, link=URL, email="viewer@example.org"):
    """Where the provider sends the viewer back to."""
    begin = client.get(link, headers=PAGE).headers["Location"]
    form = client.get(begin).headers["Location"]
    return httpx2.post(form, data={"email": email}).headers["Location"]


def signed_in(client):
    client.get(callback(client))
    return client


def is_admitted(client):
    return client.get(f"{URL}/media/table.csv").status_code == 200


def test_a_link_survives_sign_in_that_ends_on_another_replica(replica):
    link, first = f"{URL}/curves?v=1&glass=75SiO2-25Na2O&lock=SiO2+Na2O&x=%25%26%23", replica()
    back = callback(first, link)
    second = replica(first.cookies)
    response = second.get(back)
    assert response.headers["Location"] == link
    session = next(text for text in response.headers.get_list("Set-Cookie") if SESSION_COOKIE in text)
    assert {"HttpOnly", "SameSite=lax", "Secure", "Path=/atlas"} <= set(session.split("; "))
    assert list(second.cookies) == [SESSION_COOKIE]
    assert replica(second.cookies).get(link).headers["Cache-Control"] == "private, max-age=60"


def test_two_tabs_sign_in_at_once(replica):
    client, links = replica(), [f"{URL}/curves", f"{URL}/ternary"]
    callbacks = [callback(client, link) for link in links]
    assert [client.get(back).headers["Location"] for back in callbacks] == links


@pytest.mark.parametrize(
    "path",
    ["/atlas//elsewhere.invalid", "/atlas/%5Celsewhere.invalid", "/atlas@elsewhere.invalid", "/%0D%0Ax"],
)
def test_sign_in_ends_on_this_dashboard(replica, path):
    client = replica()
    assert client.get(callback(client, ORIGIN + path)).headers["Location"].startswith(f"{URL}/")


@pytest.mark.parametrize(
    ("behaviour", "status"),
    [
        ({"email": None, "email_verified": None}, 303),  # then UserInfo has them
        ({"email_verified": "true"}, 303),
        ({"email": "guest@example.com"}, 303),
        ({"email": "<b>other@example.com"}, 403),
        ({"email_verified": False}, 403),
        ({"email_verified": "false"}, 403),
        ({"email": None, "sub": "2"}, 502),
        ({"key": OTHER_KEY}, 502),
        ({"aud": "another-client"}, 502),
        ({"iss": "http://127.0.0.1:1"}, 502),
        ({"nonce": "another"}, 502),
        ({"nonce": None}, 502),
        ({"exp": 1}, 502),
    ],
)
def test_only_a_listed_address_that_the_provider_vouches_for_gets_in(replica, provider, behaviour, status):
    provider.behave(**behaviour)
    client = replica()
    response = client.get(callback(client))
    assert (response.status_code, is_admitted(client)) == (status, status == 303)
    assert "<b>" not in response.text


def test_a_callback_works_once_and_only_in_the_browser_that_began_it(replica):
    client, other = replica(), replica()
    back = callback(client)
    callback(other)
    assert other.get(back).status_code == 400
    copy = replica(client.cookies)
    assert client.get(back).status_code == 303
    assert copy.get(back).status_code == 502
    assert not is_admitted(other) and not is_admitted(copy)


def test_a_declined_sign_in_offers_the_link_again(replica):
    client = replica()
    response = client.get(callback(client, f"{URL}/curves?v=1", email=""))
    assert response.status_code == 403
    assert f'href="{URL}/sign-in/curves?v=1"' in response.text


def test_a_wrong_issuer_gets_a_message(replica, provider):
    response = replica(GLASSATLAS_OIDC_ISSUER=f"{provider.issuer}/wrong").get(f"{URL}/sign-in/")
    assert (response.status_code, "no usable answer" in response.text) == (502, True)


def test_a_link_too_long_for_a_cookie_gets_a_message(replica):
    assert "open it again" in replica().get(f"{URL}/sign-in/?glass={secrets.token_hex(4000)}").text


def test_a_sign_in_is_void_elsewhere_and_once_delisted_or_signed_out(replica):
    client = signed_in(replica())
    assert is_admitted(replica(client.cookies))
    assert not is_admitted(replica(client.cookies, GLASSATLAS_ALLOW="guest@example.com"))
    assert not is_admitted(replica(client.cookies, GLASSATLAS_COOKIE_SECRET="x" * 32))
    assert not is_admitted(replica(client.cookies, GLASSATLAS_URL=f"{URL}/other"))
    client.get(f"{URL}/sign-out")
    assert not is_admitted(client)


def test_an_attempt_is_no_sign_in(replica):
    client = replica()
    callback(client)
    (attempt,) = client.cookies.values()
    assert not is_admitted(replica({SESSION_COOKIE: attempt}))


def test_a_sign_in_runs_out_in_an_open_tab_too(replica, monkeypatch):
    client = signed_in(replica())
    with client.websocket_connect(STREAM) as socket:
        socket.send_text("move")
        assert socket.receive_text() == "move"
        monkeypatch.setattr(
            sign_in_module, "time", SimpleNamespace(time=lambda: time.time() + SESSION_SECONDS)
        )
        socket.send_text("move")
        with pytest.raises(WebSocketDisconnect):
            socket.receive_text()
    assert not is_admitted(client)


@pytest.mark.parametrize(
    ("peer", "headers", "status"),
    [
        ("127.0.0.1", {}, 200),
        ("::ffff:127.0.0.1", {"Host": "localhost:9000"}, 200),
        ("192.0.2.1", {}, 403),
        ("127.0.0.1", {"Host": "192.0.2.1"}, 403),
        ("127.0.0.1", {"X-Forwarded-For": "127.0.0.1"}, 403),
        ("127.0.0.1", {"Forwarded": "for=192.0.2.1"}, 403),
        ("127.0.0.1", {"X-Real-IP": "192.0.2.1"}, 403),
    ],
)
def test_without_sign_in_private_data_goes_to_direct_local_requests_alone(peer, headers, status):
    for private, expected in ((True, status), (False, 200)):
        client = TestClient(Guard(pages, Hosting(), private), "http://127.0.0.1", client=(peer, 1))
        assert client.get("/", headers=headers).status_code == expected
