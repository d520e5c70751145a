"""The host's settings, read from the environment: the public address, and who may sign in."""

import ipaddress
import os
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from engine.errors import InputError

_URL = "GLASSATLAS_URL"
_ISSUER = "GLASSATLAS_OIDC_ISSUER"
_CLIENT_ID = "GLASSATLAS_OIDC_CLIENT_ID"
_CLIENT_SECRET = "GLASSATLAS_OIDC_CLIENT_SECRET"
_ALLOW = "GLASSATLAS_ALLOW"
_COOKIE_SECRET = "GLASSATLAS_COOKIE_SECRET"
_SIGN_IN = (_ISSUER, _CLIENT_ID, _CLIENT_SECRET, _ALLOW, _COOKIE_SECRET)
SIGN_OUT_PATH = "/sign-out"
_SHORTEST_SECRET = 32
_DEFAULT_PORTS = {"http": 80, "https": 443}
_ALLOW_ENTRY = re.compile(r"(?:([\w.+'-]*)@)?((?:[a-z0-9-]+\.)+[a-z0-9-]+)", re.ASCII)

PRIVATE_DATA_REFUSAL = (
    "This dashboard serves private measurements or a private bundle, so it answers this machine alone until "
    f"sign-in is configured. Set {', '.join((_URL, *_SIGN_IN))}: see docs/hosting.md."
)


@dataclass(frozen=True)
class AllowList:
    entries: frozenset[str]  # `name@domain` or `@domain`

    @classmethod
    def read(cls, text: str) -> "AllowList":
        entries = set()
        for entry in re.findall(r"[^\s,;]+", text.lower()):
            if not (match := _ALLOW_ENTRY.fullmatch(entry)):
                raise InputError(f"{_ALLOW} lists addresses and domains, and {entry!r} is neither.")
            entries.add(f"{match[1] or ''}@{match[2]}")
        if not entries:
            raise InputError(f"{_ALLOW} must list an address or a domain.")
        return cls(frozenset(entries))

    def admits(self, address: str) -> bool:
        # ASCII alone, since other letters fold onto it: the Kelvin sign's lower case is k.
        name, _, domain = address.lower().partition("@")
        listed = not self.entries.isdisjoint({f"{name}@{domain}", f"@{domain}"})
        return address.isascii() and bool(name) and listed


@dataclass(frozen=True)
class SignInSettings:
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    allowed: AllowList
    cookie_secret: str = field(repr=False)


@dataclass(frozen=True)
class Hosting:
    url: str = ""  # what viewers open, with no slash at its end
    sign_in: SignInSettings | None = None

    @property
    def path(self) -> str:
        return urlsplit(self.url).path

    @property
    def https(self) -> bool:
        return self.url.startswith("https:")


def is_loopback(name: str | None) -> bool:
    try:
        address = ipaddress.ip_address(name or "")
    except ValueError:
        return name == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def _web_address(variable: str, text: str, encrypted: bool) -> str:
    refusal = InputError(f"{variable} must be an address such as https://example.org/path, got {text!r}.")
    try:
        parts = urlsplit(text)
        port = parts.port
    except ValueError as error:
        raise refusal from error
    plain = re.fullmatch(r"[\w.:/\[\]~-]+", text, re.ASCII)
    if not (plain and parts.hostname and parts.scheme in _DEFAULT_PORTS):
        raise refusal
    if encrypted and parts.scheme != "https" and not is_loopback(parts.hostname):
        raise InputError(f"{variable} must begin with https://, or sign-ins could be read on the way.")
    host = parts.netloc.lower()
    if port == _DEFAULT_PORTS[parts.scheme]:
        host = host.rpartition(":")[0]
    return f"{parts.scheme}://{host}{parts.path.rstrip('/')}"


def read_hosting(environment: Mapping[str, str]) -> Hosting:
    given = {name: environment.get(name, "").strip() for name in (_URL, *_SIGN_IN)}
    # Any trace of sign-in asks for all of it: a forgotten or empty variable must not open the dashboard.
    wants_sign_in = any(name in environment for name in _SIGN_IN)
    url = given[_URL] and _web_address(_URL, given[_URL], encrypted=wants_sign_in)
    if not wants_sign_in:
        return Hosting(url)
    if missing := [name for name, text in given.items() if not text]:
        raise InputError(f"Sign-in is only partly configured. Set {', '.join(missing)} too.")
    if len(given[_COOKIE_SECRET]) < _SHORTEST_SECRET:
        raise InputError(
            f"{_COOKIE_SECRET} needs {_SHORTEST_SECRET} characters or more. "
            "Make one with `openssl rand -hex 32`."
        )
    sign_in = SignInSettings(
        _web_address(_ISSUER, given[_ISSUER], encrypted=True),
        given[_CLIENT_ID],
        given[_CLIENT_SECRET],
        AllowList.read(given[_ALLOW]),
        given[_COOKIE_SECRET],
    )
    return Hosting(url, sign_in)


def require_hosting(address: str | None, private: bool) -> Hosting:
    """Stop the start, with the reason, unless it is safe to serve on this address."""
    try:
        hosting = read_hosting(os.environ)
    except InputError as error:
        sys.exit(str(error))
    if private and hosting.sign_in is None and (hosting.url or not is_loopback(address)):
        sys.exit(PRIVATE_DATA_REFUSAL)
    return hosting
