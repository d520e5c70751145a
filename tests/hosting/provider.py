"""A small OpenID Connect provider on loopback. It signs in whoever is typed, and can be told to misbehave."""

import base64
import hashlib
import json
import secrets
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey

CLIENT_ID, CLIENT_SECRET = "glass-atlas", "the-client-secret"
KEY, OTHER_KEY = (RSAKey.generate_key(2048, {"kid": "one"}) for _ in range(2))
_FORM = '<form method="post"><input name="email" aria-label="Email"><button>Continue</button></form>'


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.issuer = f"http://127.0.0.1:{self.server_port}"
        self.grants, self.users = {}, {}
        self.behave()

    def behave(self, key=KEY, **claims):
        """These claims replace the ID token's. None leaves one out."""
        self.key, self.claims = key, claims

    def settings(self, url):
        return {
            "GLASSATLAS_URL": url,
            "GLASSATLAS_OIDC_ISSUER": self.issuer,
            "GLASSATLAS_OIDC_CLIENT_ID": CLIENT_ID,
            "GLASSATLAS_OIDC_CLIENT_SECRET": CLIENT_SECRET,
            "GLASSATLAS_ALLOW": "example.org, guest@example.com",
            "GLASSATLAS_COOKIE_SECRET": "a secret that the replicas share!",
        }


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def _answer(self, content, status=200, **headers):
        self.send_response(status)
        kind = "text/html" if isinstance(content, str) else "application/json"
        for name, value in {"Content-Type": kind, **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((content if isinstance(content, str) else json.dumps(content)).encode())

    def do_GET(self):
        issuer, path = self.server.issuer, urlsplit(self.path).path
        if path == "/.well-known/openid-configuration":
            endpoints = {f"{n}_endpoint": f"{issuer}/{n}" for n in ("authorization", "token", "userinfo")}
            algorithms = {"id_token_signing_alg_values_supported": ["RS256"]}
            self._answer({"issuer": issuer, "jwks_uri": f"{issuer}/keys", **endpoints, **algorithms})
        elif path == "/keys":
            self._answer(KeySet([KEY]).as_dict(private=False))
        elif path == "/userinfo":
            self._answer(self.server.users[self.headers["Authorization"].removeprefix("Bearer ")])
        else:
            self._answer(_FORM, 200 if path == "/authorization" else 404)

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if self.path == "/token":
            self._redeem(form)
            return
        asked, code = dict(parse_qsl(urlsplit(self.path).query)), secrets.token_hex()
        self.server.grants[code] = asked | form
        outcome = {"code": code} if form else {"error": "access_denied"}
        query = urlencode(outcome | {"state": asked["state"]})
        self._answer("", 303, Location=f"{asked['redirect_uri']}?{query}")

    def _redeem(self, form):
        grant = self.server.grants.pop(form["code"], {})
        challenge = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
        client = base64.b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode()).decode()
        if (
            grant.get("code_challenge") != challenge.decode().rstrip("=")
            or grant["redirect_uri"] != form["redirect_uri"]
            or self.headers["Authorization"] != f"Basic {client}"
        ):
            self._answer({"error": "invalid_grant"}, 400)
            return
        now, access = int(time.time()), secrets.token_hex()
        user = self.server.users[access] = {"sub": "1", "email": grant["email"], "email_verified": True}
        claims = {"iss": self.server.issuer, "aud": CLIENT_ID, "iat": now, "exp": now + 60}
        claims |= {"nonce": grant["nonce"]} | user | self.server.claims
        present = {name: value for name, value in claims.items() if value is not None}
        token = jwt.encode({"alg": "RS256", "kid": "one"}, present, self.server.key)
        self._answer({"access_token": access, "token_type": "Bearer", "id_token": token})
