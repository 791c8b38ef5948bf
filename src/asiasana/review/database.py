"""The SQLite file that holds documents and decisions."""

import random
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from asiasana.errors import AsiasanaError, InputError
from asiasana.plumbing.files import AnyPath
from asiasana.review import schema

_APPLICATION = int.from_bytes(b"ASIA")
_PATIENCE = 60  # seconds to wait for another writer
_NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "SQLITE_IOERR_SHMOPEN")


class StorageError(AsiasanaError):
    """The database cannot be read or written."""


class NotFoundError(InputError):
    """There is no such document, project or concept."""


class DiskFullError(StorageError):
    """There is no room to write."""


class ConflictError(InputError):
    """What is stored does not allow this change."""


class Database:
    """Made by the first write. Safe to share between threads and processes."""

    def __init__(self, path: AnyPath) -> None:
        self.path = Path(path).absolute()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One unchanging view of the data."""
        with self._connected(self._open_to_read) as connection:
            connection.execute("BEGIN")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """A transaction that is on the disk when the block ends."""
        # Texts may be confidential. If this fails, so does connecting, and says why.
        with suppress(OSError):
            self.path.touch(0o600, exist_ok=False)
        with self._connected(partial(self._open, self.path)) as connection:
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
    def _connected(self, opening: Callable[[], sqlite3.Connection]) -> Iterator[sqlite3.Connection]:
        try:
            with closing(opening()) as connection:
                yield connection
        except sqlite3.Error as error:
            if _cause(error) in _NO_ROOM:
                problem = "the disk is full, so this was not stored"
                raise DiskFullError(problem, path=self.path, remedy="Free some space.") from error
            raise StorageError(
                f"the review database cannot be used ({error})",
                path=self.path,
                remedy="Check its folder's rights and free space, or name another --database.",
            ) from error

    def _open(self, path: Path | str, alone: bool = False) -> sqlite3.Connection:
        # A generator that is left unfinished may be closed by another thread.
        connection = sqlite3.connect(
            path, timeout=0 if alone else _PATIENCE, isolation_level=None, check_same_thread=False
        )
        try:
            connection.row_factory = sqlite3.Row
            connection.executescript(
                f"PRAGMA locking_mode = {'EXCLUSIVE' if alone else 'NORMAL'}; "
                "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON"
            )
            self._prepare(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def _open_to_read(self) -> sqlite3.Connection:
        """Sharing the database takes a small file, so on a full disk readers take turns."""
        if not self.path.exists() or not self.path.stat().st_size:
            return self._open(":memory:")
        deadline, alone = time.monotonic() + _PATIENCE, False
        while True:
            try:
                return self._open(self.path, alone)
            except sqlite3.OperationalError as error:
                passing = ("SQLITE_BUSY",) if alone else _NO_ROOM
                if _cause(error) not in passing or time.monotonic() > deadline:
                    raise
            # SQLite's own waiting would keep a lock that the other reader is waiting for.
            time.sleep(alone * random.uniform(0.005, 0.05))
            alone = not alone

    def _prepare(self, connection: sqlite3.Connection) -> None:
        if self._version(connection) == schema.VERSION:
            return
        connection.execute("BEGIN IMMEDIATE")
        schema.upgrade(connection, self._version(connection))  # another process may have done it
        connection.execute(f"PRAGMA application_id = {_APPLICATION}")
        connection.execute("COMMIT")
        # With a write-ahead log, a long export holds up no decision. This switch does not wait
        # for other connections, and of several that try it at once, one is enough.
        with suppress(sqlite3.OperationalError):
            connection.execute("PRAGMA journal_mode = WAL")

    def _version(self, connection: sqlite3.Connection) -> int:
        application, version, tables = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_schema) "
            "FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if tables and application != _APPLICATION:
            problem = "this is another program's database, so it was left as it is"
            raise StorageError(problem, path=self.path, remedy="Name another --database.")
        if version > schema.VERSION:
            problem = (
                f"this database has schema {version}, and this Asiasana reads {schema.VERSION}"
            )
            raise StorageError(problem, path=self.path, remedy="Upgrade Asiasana.")
        return version if tables else 0


def _cause(error: sqlite3.Error) -> str | None:
    return getattr(error, "sqlite_errorname", None)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")
