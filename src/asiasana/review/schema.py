"""The database's tables, and the way to them from each earlier version."""

import json
import sqlite3
from itertools import count
from pathlib import Path

from asiasana.corpus.document import Document
from asiasana.review import names
from asiasana.training.examples import text_hash

VERSION = 2


def upgrade(connection: sqlite3.Connection, version: int) -> None:
    """From a version, or 0 for an empty file, within the caller's transaction."""
    for step in range(version + 1, VERSION + 1):
        script = Path(__file__).with_name(f"schema-{step}.sql").read_text(encoding="utf-8")
        for statement in script.split(";\n"):
            connection.execute(statement)
    if version == 1:
        _digest_texts(connection)
        _join_spellings(connection)
    connection.execute(f"PRAGMA user_version = {VERSION}")


def text_digest(document: Document) -> str:
    return f"{text_hash(document):016x}"


def _digest_texts(connection: sqlite3.Connection) -> None:
    rows = connection.execute("SELECT document, text, metadata FROM contents")
    digests = [
        (text_digest(Document(text, metadata=json.loads(metadata))), number)
        for number, text, metadata in rows
    ]
    connection.executemany("UPDATE documents SET text_digest = ? WHERE id = ?", digests)


def _join_spellings(connection: sqlite3.Connection) -> None:
    """Make "aino" and "Aino" one person, or if they reviewed one document, "Aino (2)" another."""
    by_work = "SELECT reviewer FROM reviews GROUP BY 1 ORDER BY count(*) DESC, 1"
    shared = (
        "SELECT 1 FROM reviews a JOIN reviews b USING (document) "
        "WHERE a.reviewer = ? AND b.reviewer = ?"
    )
    spellings = [name for [name] in connection.execute(by_work)]
    for name, first in [(name, names.enrol(connection, name)) for name in spellings]:
        if first == name:
            continue
        if connection.execute(shared, [first, name]).fetchone():
            numbered = (f"{name} ({number})" for number in count(2))
            free = next(each for each in numbered if not names.find(connection, each))
            first = names.enrol(connection, free)
        names.move(connection, name, first)
