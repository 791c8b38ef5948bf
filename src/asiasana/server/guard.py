"""Who may ask what. Every request passes here first."""

import logging
import re
import secrets
import socket
import traceback
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from asiasana.server.problems import problem
from asiasana.server.settings import Settings, ip_address, is_loopback, origin_of

# All that reads stored documents or writes. Raters show the secret of their own link instead.
_PRIVATE = re.compile(r"/review/|/v1/projects/[^/]*/learn")
_RATING = "/rating"
_HOST = re.compile(r"(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d{1,5})?")
_PREFLIGHT = {
    "access-control-allow-methods": "GET, POST",
    "access-control-allow-headers": "content-type",
    "access-control-allow-private-network": "true",
    "access-control-max-age": "600",
}
_SAFE = [(b"x-content-type-options", b"nosniff"), (b"referrer-policy", b"same-origin")]

log = logging.getLogger(__name__)


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self.app, self.settings = app, settings
        self.origins = {url if url == "*" else origin_of(url) for url in settings.allow_origins}
        public = settings.public_url
        self.own_origin = public and origin_of(public)
        self.names = {settings.host.lower(), public and urlsplit(public).hostname}
        self.names |= {socket.gethostname().lower()} if settings.exposed else set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        headers, added, started = Headers(scope=scope), list(_SAFE), False

        async def sending(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                message["headers"], started = [*message["headers"], *added], True
            await send(message)

        try:
            await (self._refusal(scope, headers, added) or self.app)(scope, receive, sending)
        except Exception as error:
            # An exception's message may quote the text, so only its kind and place are logged.
            place = "".join(traceback.format_tb(error.__traceback__))
            log.error("A request failed with %s:\n%s", type(error).__name__, place)
            if not started:
                await problem(500, "This is a fault in Asiasana.")(scope, receive, sending)

    def _refusal(
        self, scope: Scope, headers: Headers, added: list[tuple[bytes, bytes]]
    ) -> Response | None:
        """The answer, unless the request may go on. Headers for any answer go into `added`."""
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not self._knows(host):
            return problem(403, "This server is not known by that name. See --public-url.")
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        private = any(map(_PRIVATE.match, (path, scope["path"])))
        foreign = origin not in (None, f"http://{host}", f"https://{host}", self.own_origin)
        if private or path.startswith(_RATING):
            added.append((b"cache-control", b"no-store"))
            if foreign or headers.get("sec-fetch-site") in ("cross-site", "same-site"):
                return problem(403, "Other web pages may not read or write reviews.")
            return self._lacks_token(headers) if private else None
        if self.origins:
            added.append((b"vary", b"origin"))
        if origin and foreign:
            if not self.origins & {origin, "*"}:
                return problem(403, "Requests from other web pages are off. See --allow-origin.")
            added.append((b"access-control-allow-origin", origin.encode("latin-1")))
            if scope["method"] == "OPTIONS":
                return Response(status_code=204, headers=_PREFLIGHT)
        return None

    def _knows(self, host: str) -> bool:
        """A stranger's page can point its own domain here, but no address or local name."""
        if not (parts := _HOST.fullmatch(host)):
            return False
        name = parts[1] or parts[2]
        if name in self.names or is_loopback(name):
            return True
        return self.settings.exposed and ("." not in name or ip_address(name) is not None)

    def _lacks_token(self, headers: Headers) -> Response | None:
        token = self.settings.token
        if token and secrets.compare_digest(bearer(headers).encode(), token.encode()):
            return None
        detail = "Send the token that the server printed, as 'Authorization: Bearer TOKEN'."
        return problem(401, detail, {"www-authenticate": "Bearer"})


def bearer(headers: Headers) -> str:
    scheme, _, secret = headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""
