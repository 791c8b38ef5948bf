"""An item in DSpace's Simple Archive Format: its metadata, with the text of its own files."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from asiasana.corpus.document import Document
from asiasana.corpus.dublin_core import record_of
from asiasana.corpus.readers.source import DOCUMENTS, Source, read_attachment
from asiasana.corpus.xmlstream import XmlStream
from asiasana.errors import AsiasanaError
from asiasana.plumbing import files

_REGISTERED = re.compile(r"-r\s+-s\s+\d+\s+-f\s+")  # stands before a name
_LICENCE = re.compile(r"licen[sc]e([_.](txt|text|rdf|url))?", re.IGNORECASE)


def read(source: Source) -> Iterator[Document]:
    folder = source.path.parent
    parts = [source.path, *sorted(folder.glob("metadata_*.xml"))]
    handle = "".join(_lines(folder / "handle", source)[:1])
    record = record_of((_root(path, source) for path in parts), handle=handle)
    bundles = _bundles(_lines(folder / "contents", source))
    for name, bundle in bundles.items():
        if bundle != "ORIGINAL" or _LICENCE.fullmatch(name):
            continue
        # DSpace may have got text out of a file that we cannot read, such as slides or a scan.
        choices = [name] if files.ending(name) in DOCUMENTS else []
        choices += [f"{name}.txt"] if bundles.get(f"{name}.txt") == "TEXT" else []
        failures = []
        for choice in choices:
            try:
                record.texts.append(read_attachment(source, folder, choice))
                break
            except AsiasanaError as error:
                failures.append(error)
        else:
            if failures:
                source.on_error(failures[0])
    document = record.document(source.name)
    if not document.text:
        raise source.error("this item has no title, abstract or text", "Export it again.")
    yield document


def _root(path: Path, source: Source) -> Any:
    with files.open_bytes(path) as file:
        return XmlStream(file, path, source.encoding).whole()


def _lines(path: Path, source: Source) -> list[str]:
    lines = files.read_lines(path, source.encoding) if path.is_file() else ()
    return list(filter(None, map(str.strip, lines)))


def _bundles(contents: list[str]) -> dict[str, str]:
    """Each file's bundle. A line is a name and then options, such as 'a.pdf TAB bundle:TEXT'."""
    bundles = {}
    for line in contents:
        name = re.split(r"\t|\s+bundle:", _REGISTERED.sub("", line))[0].strip()
        bundle = re.search(r"\sbundle:\s*(\S+)", line)
        bundles[name] = bundle[1].upper() if bundle else "ORIGINAL"
    return bundles
