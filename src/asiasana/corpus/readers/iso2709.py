"""MARC 21 in its exchange format."""

from collections.abc import Iterator
from typing import IO

from asiasana.corpus.catalogue import from_marc
from asiasana.corpus.document import Document
from asiasana.corpus.marc import END_OF_RECORD, MAX_RECORD, MarcRecord
from asiasana.corpus.readers.source import Source
from asiasana.plumbing import files

_BETWEEN_RECORDS = b"\r\n\0\x1a \xef\xbb\xbf"


def read(source: Source) -> Iterator[Document]:
    with files.open_bytes(source.path) as file:
        for number, (data, ended) in enumerate(_split(file), 1):
            if number == 1 and not (data[:5].isdigit() and data[12:17].isdigit()):
                raise files.not_a("MARC in ISO 2709", data, source.path)
            if not ended:
                raise source.error(f"record {number} is cut short", "Copy the file again.")
            try:
                record = MarcRecord.from_iso2709(data)
            except ValueError as error:
                cause = "it is not in UTF-8 or MARC-8" if isinstance(error, UnicodeError) else error
                problem = f"record {number} cannot be read: {cause}"
                source.on_error(source.error(problem, "Export it again, in UTF-8."))
            else:
                yield from_marc(record, source.id_at(number))


def _split(file: IO[bytes]) -> Iterator[tuple[bytes, bool]]:
    """Records by their terminators, so that one with a wrong length spoils no other."""
    rest = b""
    while len(rest) <= MAX_RECORD and (block := file.read(1 << 18)):
        *records, rest = (rest + block).split(END_OF_RECORD)
        yield from ((record.lstrip(_BETWEEN_RECORDS), True) for record in records)
        rest = rest.lstrip(_BETWEEN_RECORDS)
    if rest:
        yield rest, False
