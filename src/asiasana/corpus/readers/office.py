"""What DOCX and ODT share: XML parts in a ZIP archive."""

import io
import zlib
from collections.abc import Callable, Mapping, Set
from fnmatch import filter as matching
from typing import Any
from zipfile import BadZipFile

from asiasana.corpus.markup import PARAGRAPH, text_of
from asiasana.corpus.readers.source import Source
from asiasana.corpus.xmlstream import XmlStream
from asiasana.errors import LimitError
from asiasana.plumbing import files

MAX_PART = 100_000_000  # bytes of XML, which take ten times that as a tree


def read_parts(
    source: Source,
    kind: str,
    parts: list[str],
    breaks: Mapping[str, str],
    skipped: Set[str],
    prepare: Callable[[Any], None],
) -> str:
    """The text of the parts that match these patterns. The first must be there.

    `prepare` may change each part's tree first.
    """
    data = files.read_bytes(source.path)
    if not data.startswith(b"PK") and "EncryptedPackage".encode("utf-16-le") in data:
        raise source.locked()
    archive = files.open_zip(data, source.path, kind)
    names, texts = archive.namelist(), []
    try:
        manifests = matching(names, "META-INF/manifest.xml")
        if any(b"encryption-data" in archive.read(name) for name in manifests):
            raise source.locked()
        if not matching(names, parts[0]):
            raise files.not_a(kind, data, source.path)
        for name in (name for pattern in parts for name in matching(names, pattern)):
            if archive.getinfo(name).file_size > MAX_PART:
                problem = f"its text and formatting take over {MAX_PART // 10**6} MB"
                raise LimitError(problem, path=source.path, remedy="Save it as text.")
            root = XmlStream(io.BytesIO(archive.read(name)), f"{source.path} ({name})").whole()
            prepare(root)
            texts.append(text_of(root, breaks, lambda _, tag: tag in skipped))
    except (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise files.not_a(kind, data, source.path, b"PK") from error
    if not any(texts):
        raise source.no_text()
    return PARAGRAPH.join(filter(None, texts))
