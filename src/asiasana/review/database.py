"""The SQLite file that holds documents and decisions."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from asiasana.errors import AsiasanaError, InputError
from asiasana.plumbing.files import AnyPath

SCHEMA_VERSION = 1
_APPLICATION = int.from_bytes(b"ASIA")
_SCHEMA = Path(__file__).with_name("schema.sql")
_PATIENCE = 60  # seconds to wait for another writer


class StorageError(AsiasanaError):
    """The database cannot be read or written."""


class NotFoundError(InputError):
    """There is no such document, project or concept."""


class Database:
    """Made by the first write. Safe to share between threads and processes."""

    def __init__(self, path: AnyPath) -> None:
        self.path = Path(path).absolute()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One unchanging view of the data."""
        with self._connected(self.path if self.path.exists() else None) as connection:
            connection.execute("BEGIN")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """A transaction that is on the disk when the block ends."""
        # Texts may be confidential. If this fails, so does connecting, and says why.
        with suppress(OSError):
            self.path.touch(0o600, exist_ok=False)
        with self._connected(self.path) as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection
            connection.execute("COMMIT")

    def revisions(self) -> dict[str, str]:
        """For each project with finished reviews, a token that changes whenever they do."""
        if not self.path.exists():
            return {}
        with self.reading() as connection:
            return dict(connection.execute("SELECT project, revision FROM revisions"))

    @contextmanager
    def _connected(self, path: Path | None) -> Iterator[sqlite3.Connection]:
        try:
            # A generator that is left unfinished may be closed by another thread.
            opened = sqlite3.connect(
                path or ":memory:", timeout=_PATIENCE, isolation_level=None, check_same_thread=False
            )
            with closing(opened) as connection:
                connection.row_factory = sqlite3.Row
                connection.executescript(
                    "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON"
                )
                self._prepare(connection)
                yield connection
        except sqlite3.Error as error:
            raise StorageError(
                f"the review database cannot be used ({error})",
                path=self.path,
                remedy="Check its folder's rights and free space, or name another --database.",
            ) from error

    def _prepare(self, connection: sqlite3.Connection) -> None:
        if self._is_ready(connection):
            return
        connection.execute("BEGIN IMMEDIATE")
        if not self._is_ready(connection):  # or another process was quicker
            for statement in _SCHEMA.read_text(encoding="utf-8").split(";\n"):
                connection.execute(statement)
            connection.execute(f"PRAGMA application_id = {_APPLICATION}")
            connection.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
        connection.execute("COMMIT")
        # With a write-ahead log, a long export holds up no decision. This switch does not wait
        # for other connections, and of several that try it at once, one is enough.
        with suppress(sqlite3.OperationalError):
            connection.execute("PRAGMA journal_mode = WAL")

    def _is_ready(self, connection: sqlite3.Connection) -> bool:
        application, version, tables = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_schema) "
            "FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if tables and application != _APPLICATION:
            problem = "this is another program's database, so it was left as it is"
            raise StorageError(problem, path=self.path, remedy="Name another --database.")
        if version > SCHEMA_VERSION:
            problem = (
                f"this database has schema {version}, and this Asiasana reads {SCHEMA_VERSION}"
            )
            raise StorageError(problem, path=self.path, remedy="Upgrade Asiasana.")
        return bool(tables)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")
