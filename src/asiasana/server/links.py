"""Each rater of a blind test has a secret link, which opens their own sheet and nothing else."""

import json
import secrets
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from asiasana.errors import InputError
from asiasana.plumbing.files import read_text
from asiasana.server.keys import write_secret

if TYPE_CHECKING:
    from asiasana.evaluation.blind import BlindTest

LINKS = "links.json"


class Rater(NamedTuple):
    test: "BlindTest"
    name: str
    secret: str


class Raters:
    """The secrets are kept with the test, and read each time: a link is as good as that file."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self._tests = list(map(_opened, folders))

    def find(self, secret: str) -> Rater | None:
        for test in self._tests:
            with suppress(InputError):
                for name, own in _links(test).items():
                    if name in test.raters and secrets.compare_digest(
                        own.encode(), secret.encode()
                    ):
                        return Rater(test, name, own)
        return None

    def everyone(self) -> list[Rater]:
        """A rater who has no link gets a new one."""
        raters = []
        for test in self._tests:
            known = _links(test)
            links = {name: known.get(name) or secrets.token_urlsafe(18) for name in test.raters}
            if links != known:
                write_secret(test.folder / LINKS, json.dumps(links, ensure_ascii=False, indent=1))
            raters += [Rater(test, name, secret) for name, secret in links.items()]
        return raters


def _opened(folder: Path) -> "BlindTest":
    from asiasana.evaluation.blind import BlindTest

    return BlindTest.open(folder)


def _links(test: "BlindTest") -> dict[str, str]:
    path = test.folder / LINKS
    try:
        known = dict(json.loads(read_text(path))) if path.exists() else {}
    except (TypeError, ValueError) as error:
        remedy = "Remove the file to get new links."
        raise InputError("these links are damaged", path=path, remedy=remedy) from error
    return {name: str(secret) for name, secret in known.items() if secret}
