"""What is served, and to whom."""

import ipaddress
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from asiasana.errors import InputError

DATABASE = Path("asiasana-review.sqlite")
SHORTEST_TOKEN = 16
TOKEN_FORM = rf"[!-~]{{{SHORTEST_TOKEN},}}"


@dataclass(frozen=True)
class Settings:
    """`models` are model folders by project id. docs/deploying.md describes the rest.

    With no `token`, the one that is kept beside the database is used.
    """

    models: Mapping[str, Path]
    database: Path = DATABASE
    host: str = "127.0.0.1"
    token: str | None = None
    public_url: str | None = None
    allow_origins: Sequence[str] = ()
    allow_learn: bool = False
    learning: bool = True
    blind_tests: Sequence[Path] = ()
    max_request: int = 20_000_000
    max_upload: int = 100_000_000
    jobs: int | None = None

    def __post_init__(self) -> None:
        for project in self.models:
            if not re.fullmatch(r"\w[\w.-]*", project):
                raise InputError(
                    f"'{project}' cannot be a project's id",
                    remedy="Write --model ID=DIR, with letters, digits and hyphens in the id.",
                )
        for url in filter(None, [self.public_url, *self.allow_origins]):
            if url != "*" or url == self.public_url:
                origin_of(url)
        if self.token and not re.fullmatch(TOKEN_FORM, self.token):
            raise InputError(
                f"the token needs {SHORTEST_TOKEN} or more ASCII characters and no spaces",
                remedy="Set a longer ASIASANA_TOKEN.",
            )
        if self.allow_learn and not self.learning:
            raise InputError("--allow-learn and --no-learning conflict", remedy="Give one.")

    @property
    def exposed(self) -> bool:
        """Whether other machines can reach the server, directly or through a proxy."""
        return bool(self.public_url) or not is_loopback(self.host)


def is_loopback(host: str) -> bool:
    address = ip_address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def ip_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def origin_of(url: str) -> str:
    """As a browser writes it: "https://example.org" for "HTTPS://Example.org:443/page"."""
    if not re.fullmatch(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?(/\S*)?", url.lower()):
        raise InputError(f"'{url}' is not a web address", remedy="Write it as https://example.org.")
    scheme, place, *_ = urlsplit(url.lower())
    return f"{scheme}://{place.removesuffix(':443' if scheme == 'https' else ':80')}"
