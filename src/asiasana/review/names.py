"""Reviewers' names. Letter case and spacing do not make another person."""

import sqlite3
import unicodedata

from asiasana.vocabulary.labels import tidy

LEARNER = "/learn"  # the reviewer of documents that came with their right subjects


def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", tidy(name)).casefold()


def find(connection: sqlite3.Connection, name: str) -> str | None:
    """The name as it was first written, if it is in use."""
    row = connection.execute("SELECT name FROM reviewers WHERE folded = ?", [folded(name)])
    return next((known for [known] in row.fetchall()), None)


def spelling(connection: sqlite3.Connection, name: str | None) -> str | None:
    return name and (find(connection, name) or name)


def enrol(connection: sqlite3.Connection, name: str) -> str:
    """The spelling under which this person's work is stored."""
    if known := find(connection, name):
        return known
    connection.execute("INSERT INTO reviewers VALUES (?, ?)", [folded(name), name])
    return name


def move(connection: sqlite3.Connection, old: str, new: str) -> None:
    """Put all of one name's work under another."""
    connection.execute("PRAGMA defer_foreign_keys = ON")
    for table in "reviews", "decisions":
        connection.execute(f"UPDATE {table} SET reviewer = ? WHERE reviewer = ?", [new, old])
