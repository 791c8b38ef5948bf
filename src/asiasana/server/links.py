"""Each rater of a blind test has a secret link, which opens their own sheet and nothing else."""

import json
import secrets
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from asiasana.errors import InputError
from asiasana.plumbing.files import read_text, replacing

if TYPE_CHECKING:
    from asiasana.evaluation.blind import BlindTest

LINKS = "links.json"


class Rater(NamedTuple):
    test: "BlindTest"
    name: str
    secret: str


class Raters:
    def __init__(self, folders: Iterable[Path]) -> None:
        self.all = [rater for folder in folders for rater in _raters_of(folder)]
        # By digest, so that the time of a look-up tells nothing of a secret.
        self._by_digest = {_digest(rater.secret): rater for rater in self.all}

    def find(self, secret: str) -> Rater | None:
        return self._by_digest.get(_digest(secret))


def _raters_of(folder: Path) -> list[Rater]:
    """The secrets are kept with the test, so links outlive the server."""
    from asiasana.evaluation.blind import BlindTest

    test, path = BlindTest.open(folder), Path(folder, LINKS)
    try:
        known = dict(json.loads(read_text(path))) if path.exists() else {}
    except (TypeError, ValueError) as error:
        remedy = "Remove the file to get new links."
        raise InputError("these links are damaged", path=path, remedy=remedy) from error
    links = {name: str(known.get(name) or secrets.token_urlsafe(18)) for name in test.raters}
    if links != known:
        with replacing(path) as file:
            file.write(json.dumps(links, ensure_ascii=False, indent=1).encode())
        path.chmod(0o600)
    return [Rater(test, name, secret) for name, secret in links.items()]


def _digest(secret: str) -> bytes:
    return sha256(secret.encode()).digest()
