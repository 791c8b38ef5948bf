"""Secrets that outlive the server, in files that only their owner can read."""

import logging
import os
import re
import secrets
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import mkstemp

from asiasana.server.settings import TOKEN_FORM

log = logging.getLogger(__name__)


def token_file(database: Path) -> Path:
    return Path(f"{database.absolute()}-token")


def kept_token(database: Path) -> str:
    """The token of this database, made when it is first needed."""
    path = token_file(database)
    with suppress(OSError, UnicodeError):
        if _is_private(path) and re.fullmatch(TOKEN_FORM, token := path.read_text("ascii").strip()):
            return token
        log.warning("%s is damaged or open to others, so there is a new token.", path)
    token = secrets.token_urlsafe(24)
    try:
        write_secret(path, token + "\n")
    except OSError as error:  # a server that only suggests needs no folder to write in
        log.warning("The token lasts only this run, as %s: %s.", path, error.strerror)
    return token


def write_secret(path: Path, text: str) -> None:
    """Whole or not at all, and at no moment readable by others."""
    handle, draft = mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(handle, "w", encoding="utf-8") as file:
            file.write(text)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _is_private(path: Path) -> bool:
    status = path.stat()
    if sys.platform == "win32":  # where the folder's rights decide
        return True
    return status.st_uid == os.getuid() and not status.st_mode & 0o077
