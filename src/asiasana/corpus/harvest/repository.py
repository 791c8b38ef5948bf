"""Asking an OAI-PMH repository."""

import io
import math
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2
from oaipmh_scythe import Scythe, exceptions
from oaipmh_scythe.config import HTTPConfig, RetryConfig

from asiasana import __version__
from asiasana.corpus.markup import local_name
from asiasana.corpus.xmlstream import XmlStream
from asiasana.errors import InputError

TIMEOUT = 120  # seconds
RETRIES = 5
PAUSE = 30  # seconds before trying again, unless the repository names a time
LONGEST_PAUSE = 3600

_ADDRESS = "Give the OAI-PMH address; in DSpace it ends in /oai/request or /server/oai/request."
_AGAIN = "Run the same command again, and it goes on from here."


class ProtocolError(InputError):
    """The repository answered with one of OAI-PMH's own errors, such as 'BadVerb'."""

    code = ""


class Repository:
    def __init__(self, url: str, shown: str) -> None:
        self.shown = shown  # the address without a password
        self._own_arguments = dict(httpx2.URL(url).params)
        self._scythe = Scythe(
            url,
            http_config=HTTPConfig(timeout=TIMEOUT, user_agent=f"asiasana/{__version__}"),
            retry_config=RetryConfig(RETRIES, (500, 502, 503, 504), PAUSE),
        )
        self._scythe.client.follow_redirects = True
        self._scythe.client.event_hooks["response"].append(self._pause_in_seconds)

    def close(self) -> None:
        self._scythe.close()

    def ask(self, verb: str, **arguments: str | None) -> Any:
        """The root of the reply, or None if nothing matches."""
        query = self._own_arguments | {"verb": verb} | {k: v for k, v in arguments.items() if v}
        remedy = _ADDRESS if verb == "Identify" else _AGAIN
        try:
            data = self._scythe.harvest(query).http_response.content
        except exceptions.NoRecordsMatch:
            return None
        except exceptions.OAIPMHException as error:
            code = type(error).__name__
            problem = f"the repository refused {verb} with {code}: {str(error).strip()[:200]!r}"
            refusal = ProtocolError(problem, path=self.shown, remedy="Check the options.")
            refusal.code = code
            raise refusal from error
        except httpx2.HTTPStatusError as error:
            answer = f"{error.response.status_code} {error.response.reason_phrase}"
            remedy = _AGAIN if error.response.is_server_error else remedy
            raise self._error(f"the server answered {answer}", remedy) from error
        except httpx2.HTTPError as error:
            raise self._error(f"the connection failed ({error})", remedy) from error
        except AttributeError:  # the library found no element at all
            data = b""
        # The library's own parser drops without a word whatever follows a fault.
        try:
            stream = XmlStream(io.BytesIO(data), self.shown)
            root = stream.whole() if local_name(stream.root) == "OAI-PMH" else None
        except InputError as error:
            raise self._error(f"the reply cannot be read: {error.problem}", remedy) from error
        if root is None or root.find(f"{{*}}{verb}") is None:
            raise self._error(f"the reply is not that of OAI-PMH to {verb}", remedy)
        # From now on the address is known to be right, so a failure is worth waiting out.
        self._scythe.retry_config.retry_on_transport_error = True
        return root

    def pages(
        self, verb: str, token: str = "", **arguments: str | None
    ) -> Iterator[tuple[Any, str]]:
        """Each page of a list, with the token for the next. If that expires, the list restarts."""
        tokens: set[str] = set()
        restarts = 0
        while True:
            try:
                root = self.ask(verb, **({"resumptionToken": token} if token else arguments))
            except ProtocolError as error:
                if error.code != "BadResumptionToken" or (restarts := restarts + 1) > 3:
                    raise
                token, tokens = "", set()
                continue
            if root is None:
                return
            page = root.find(f"{{*}}{verb}")
            token = page.findtext("{*}resumptionToken", "").strip()
            # Some repositories keep one token for a whole list, so the page must repeat too.
            mark = f"{token} {page.findtext('.//{*}identifier')}"
            if token and mark in tokens:
                raise self._error("the repository sends the same page again and again", _AGAIN)
            tokens.add(mark)
            yield page, token
            if not token:
                return

    def _pause_in_seconds(self, response: httpx2.Response) -> None:
        """The library heeds Retry-After only as seconds, and only with status 503."""
        if response.status_code not in (429, 503):
            return
        response.status_code, asked, seconds = 503, response.headers.get("retry-after", ""), PAUSE
        with suppress(ValueError, TypeError):
            if asked.strip().isdigit():
                seconds = int(asked)
            else:
                until = parsedate_to_datetime(asked)
                wait = until.replace(tzinfo=until.tzinfo or UTC) - datetime.now(UTC)
                seconds = max(0, math.ceil(wait.total_seconds()))
        if seconds > LONGEST_PAUSE:
            raise self._error(f"the repository asks for a pause of {seconds:,} seconds", _AGAIN)
        response.headers["retry-after"] = str(seconds)

    def _error(self, problem: str, remedy: str) -> InputError:
        return InputError(problem, path=self.shown, remedy=remedy)
