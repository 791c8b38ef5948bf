"""Ids that differ within a corpus, and stay the same when its rows are moved."""

import re
import sqlite3
import weakref
from collections import Counter
from collections.abc import Callable
from unicodedata import normalize

from xxhash import xxh3_64_hexdigest

_DIGITS = 12
_FROM_TEXT = re.compile(rf".*(?:\.\w+(?:~\d+)?|^-):([0-9a-f]{{{_DIGITS}}})(?:~\d+)?", re.DOTALL)


def fingerprint(text: str) -> str:
    """Spacing and the way that accents are encoded do not count, for saving changes them."""
    bare = normalize("NFKC", text).encode("utf-8", "replace").translate(None, b" \t\r\n")
    return xxh3_64_hexdigest(bare)[:_DIGITS]


def fingerprint_in(document_id: str) -> str | None:
    """The part of an id that was made from the text, whichever file the record was read from."""
    found = _FROM_TEXT.fullmatch(document_id)
    return found and found[1]


class TextIds:
    """Ids for the records of one file that have none: 'titles.tsv:3f2a9c41d07e'."""

    def __init__(self, name: str) -> None:
        self._start = f"{name}:"
        # Strings of fingerprints take a quarter of the memory that a set of them would.
        self._seen: dict[str, str] = {}
        self._repeats: Counter[str] = Counter()

    def take(self, text: str) -> str:
        mark = fingerprint(text)
        if mark in (alike := self._seen.get(start := mark[:4], "")):
            self._repeats[mark] += 1
            return f"{self._start}{mark}~{self._repeats[mark] + 1}"
        self._seen[start] = alike + mark
        return self._start + mark


class TakenIds:
    """The names taken so far, in a temporary database so that memory does not grow with them."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("CREATE TABLE names (name TEXT PRIMARY KEY, uses) WITHOUT ROWID")
        weakref.finalize(self, self._database.close)

    def take(self, name: str, second_choice: Callable[[], str] | None = None) -> str:
        if self._database.execute("INSERT OR IGNORE INTO names VALUES (?, 1)", [name]).rowcount:
            return name
        if second_choice:
            return self.take(second_choice())
        self._database.execute("UPDATE names SET uses = uses + 1 WHERE name = ?", [name])
        [[uses]] = self._database.execute("SELECT uses FROM names WHERE name = ?", [name])
        return self.take(f"{name}~{uses}")
