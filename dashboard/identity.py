"""The conversation with the OpenID Connect provider, which Authlib conducts and checks."""

from typing import Any

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth
from joserfc.errors import JoseError

from dashboard.hosting import SignInSettings

# What a provider that is down, misconfigured or lying can cause.
PROVIDER_ERRORS = (AuthlibBaseError, JoseError, httpx2.HTTPError, ValueError, KeyError, RuntimeError)


class Provider:
    def __init__(self, settings: SignInSettings, redirect_uri: str) -> None:
        self._redirect_uri = redirect_uri
        self._client: Any = OAuth().register(
            "provider",
            client_id=settings.client_id,
            client_secret=settings.client_secret,
            server_metadata_url=f"{settings.issuer}/.well-known/openid-configuration",
            client_kwargs={"scope": "openid email", "code_challenge_method": "S256", "timeout": 15},
        )

    async def begin(self) -> dict[str, str]:
        """The `url` to send the viewer to, with this attempt's `state`, `nonce` and `code_verifier`."""
        return await self._client.create_authorization_url(self._redirect_uri)

    async def verified_address(self, code: str, nonce: str, code_verifier: str) -> str | None:
        """None unless the provider vouches that the address is the viewer's."""
        token = await self._client.fetch_access_token(
            self._redirect_uri, code=code, code_verifier=code_verifier
        )
        claims = await self._client.parse_id_token(token, nonce)
        if claims is None:
            raise ValueError("the provider sent no ID token")
        if "email" not in claims or "email_verified" not in claims:
            # A provider may keep these for its UserInfo endpoint.
            subject, claims = claims["sub"], await self._client.userinfo(token=token)
            if claims.get("sub") != subject:
                raise ValueError("UserInfo describes someone else")
        address = claims.get("email")
        verified = str(claims.get("email_verified")).lower() == "true"  # some providers send it as text
        return address if verified and isinstance(address, str) else None
