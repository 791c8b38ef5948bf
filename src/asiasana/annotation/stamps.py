"""Telling that documents are what they were, as far as possible without reading them."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from operator import attrgetter
from pathlib import Path

from xxhash import xxh3_128, xxh3_128_digest

from asiasana.annotation.ledger import KeyIndex, file_digest
from asiasana.corpus.document import Document
from asiasana.corpus.folders import subject_file_of
from asiasana.corpus.readers.source import DOCUMENTS, ITEM, Source, read_source
from asiasana.errors import AsiasanaError
from asiasana.plumbing.files import ending

_CONTENT = attrgetter(*(field.name for field in fields(Document)))


@dataclass(frozen=True, slots=True)
class Stamped(Document):
    """A document that goes by the bytes of its files. An `unread` one only holds its place."""

    stamp: str = ""
    unread: Source | None = None


class Stamper:
    """Parses a file for `read_corpus`, unless the earlier output has its document."""

    def __init__(self, known: KeyIndex) -> None:
        self._known = known

    def __call__(self, source: Source) -> Iterator[Document]:
        stamp = stamp_of([source.path])
        if stamp and (row := self._known.rows([_key(stamp, source.name)])[0]) >= 0:
            # Of the same length, so that batches and their compression fall as in a whole run.
            blank = " " * int(self._known.lengths[row])
            yield Stamped(blank, source.name, stamp=stamp, unread=source)
            return
        faults: list[AsiasanaError] = []
        documents = list(read_source(replace(source, on_error=faults.append)))
        for fault in faults:
            source.on_error(fault)
        # A fault is to be reported again, and an id from within the file is not known unread.
        if stamp and not faults and [document.id for document in documents] == [source.name]:
            documents = [_stamped(documents[0], stamp)]
        yield from documents


def settled(document: Document) -> Document:
    """A place holder that was given another id, its own being taken, must be read after all."""
    if not (isinstance(document, Stamped) and document.unread):
        return document
    if document.id == document.unread.name:
        return document
    [read] = read_source(document.unread)
    read = replace(read, id=document.id, subjects=document.subjects or read.subjects)
    return _stamped(read, document.stamp)


def key_of(document: Document) -> bytes:
    """It follows all that an output may show of the document."""
    if isinstance(document, Stamped):
        return _key(document.stamp, document.id)
    return xxh3_128_digest(repr(_CONTENT(document)).encode())


def stamp_of(paths: list[Path]) -> str | None:
    """It changes whenever the documents of these paths may. None if only reading can tell."""
    digest = xxh3_128()
    try:
        for path in paths:
            if str(path) == "-" or not (path.is_file() or path.is_dir()):
                return None
            if path.is_dir():
                digest.update(_listing(path))
            else:
                digest.update(ascii([(f.name, file_digest(f)) for f in _read_with(path)]).encode())
    except (OSError, AsiasanaError):  # reading will report it
        return None
    return digest.hexdigest() if paths else None


def _read_with(path: Path) -> list[Path]:
    """A file, and the others that make its document."""
    if path.name == ITEM:
        return sorted(filter(Path.is_file, path.parent.rglob("*")))
    beside = ending(path) in DOCUMENTS and subject_file_of(path)
    return [path, Path(beside)] if beside else [path]


def _listing(folder: Path) -> bytes:
    """By sizes and times, since a folder may also hold large files that are no documents."""
    digest = xxh3_128()
    for top, folders, names in os.walk(folder.resolve(), onerror=_fail):
        folders.sort()
        if any(Path(top, name).is_symlink() for name in folders):
            _fail(OSError("a link may lead anywhere, also back here"))
        for name in sorted(names):
            status = Path(top, name).stat()
            facts = top, name, status.st_size, status.st_mtime_ns, status.st_ctime_ns
            digest.update(ascii(facts).encode())
    return digest.digest()


def _fail(error: OSError) -> None:
    raise error


def _stamped(document: Document, stamp: str) -> Stamped:
    return replace(Stamped(*_CONTENT(document)), stamp=stamp)


def _key(stamp: str, name: str) -> bytes:
    return xxh3_128_digest(ascii((stamp, name)).encode())
