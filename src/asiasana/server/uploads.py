"""Uploaded files as documents, within a limit on all that they unpack to."""

import io
import re
import shutil
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath
from typing import Any

from fastapi import UploadFile

from asiasana.corpus import Document, read_corpus
from asiasana.errors import AsiasanaError, InputError, LimitError
from asiasana.plumbing import files
from asiasana.server.scratch import scratch_folder

_LONGEST_NAME = 200  # bytes
_BLOCK = 1 << 20
# What a page needs to say in its own language why a file was not read.
_CAUSES = {"locked": "locked with a password", "no_text": r"has no text|is empty"}


@contextmanager
def read_uploads(
    uploads: Sequence[UploadFile], limit: int, on_error: Callable[[AsiasanaError], None]
) -> Iterator[Iterator[Document]]:
    """The documents of files in any format. They lie in a private folder until the block ends."""

    def report(error: AsiasanaError) -> None:
        error.path = error.path and Path(error.path).name
        on_error(error)

    with scratch_folder() as folder:
        paths: list[Path] = []
        unpacked = 0
        for upload in uploads:
            name = _safe_name(upload.filename or "")
            path = Path(folder, "files", name)
            if path.exists():
                path = Path(folder, str(len(paths)), name)
            path.parent.mkdir(exist_ok=True)
            with path.open("wb") as file:
                shutil.copyfileobj(upload.file, file)
            if (unpacked := unpacked + _unpacked_size(path, limit - unpacked)) > limit:
                raise _too_large(name, limit)
            paths.append(path)
        yield _within(limit, read_corpus(paths, on_error=report))


def described(error: AsiasanaError) -> dict[str, Any]:
    known = (cause for cause, words in _CAUSES.items() if re.search(words, error.problem))
    cause = "too_large" if isinstance(error, LimitError) else next(known, "unreadable")
    return {"file": error.path and str(error.path), "line": error.line, "cause": cause}


def _unpacked_size(path: Path, most: int) -> int:
    """Through gzip, and through the archive that an office document is. Stops past `most`."""
    content = io.BytesIO()
    # The reader will say what is wrong with a damaged file.
    with suppress(InputError), files.open_bytes(path) as file:
        while content.tell() <= most and (block := file.read(_BLOCK)):
            content.write(block)
    size = content.tell()
    with suppress(zipfile.BadZipFile, NotImplementedError, ValueError):
        return max(size, sum(member.file_size for member in zipfile.ZipFile(content).infolist()))
    return size


def _within(limit: int, documents: Iterator[Document]) -> Iterator[Document]:
    """A PDF's streams and a sheet's shared strings unpack only as they are read."""
    size = 0
    for document in documents:
        if (size := size + len(document.text)) > limit:
            raise _too_large(document.id, limit)
        yield document


def _too_large(name: str, limit: int) -> LimitError:
    problem = f"unpacked, the upload is over the limit of {limit:,} bytes"
    return LimitError(problem, path=name, remedy="Send less at a time, or see --max-upload.")


def _safe_name(given: str) -> str:
    name = "".join(filter(str.isprintable, PureWindowsPath(given).name)).replace(":", "_")
    return name.encode()[-_LONGEST_NAME:].decode(errors="ignore").lstrip(". ") or "document.txt"
