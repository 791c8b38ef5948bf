"""The people who review, in all projects of a database."""

from contextlib import suppress
from typing import NamedTuple

from asiasana.review import names
from asiasana.review.database import ConflictError, Database, StorageError


class Person(NamedTuple):
    """`known` says that the name was in use before, and `documents` is how many it has begun."""

    name: str
    known: bool
    documents: int


def sign_in(database: Database, name: str) -> Person:
    """Take a name into use, so that whoever gives it next can be warned."""
    _check(name)
    with database.reading() as connection:
        if known := names.find(connection, name):
            begun = connection.execute("SELECT count(*) FROM reviews WHERE reviewer = ?", [known])
            return Person(known, True, begun.fetchone()[0])
    with suppress(StorageError), database.writing() as connection:  # one can read on a full disk
        name = names.enrol(connection, name)
    return Person(name, False, 0)


def rename(database: Database, old: str, new: str) -> None:
    """Give a person another name. Their work goes with them."""
    _check(new)
    with database.writing() as connection:
        if names.folded(new) != names.folded(old) and names.find(connection, new):
            raise NameTakenError(f"the name '{new}' is in use", remedy="Choose another.")
        old = names.find(connection, old) or old
        connection.execute("DELETE FROM reviewers WHERE name = ?", [old])
        names.move(connection, old, names.enrol(connection, new))


class NameTakenError(ConflictError):
    """Somebody else has this name."""


def _check(name: str) -> None:
    if names.folded(name) == names.LEARNER:
        raise NameTakenError(f"the name '{name}' is the server's own", remedy="Choose another.")
