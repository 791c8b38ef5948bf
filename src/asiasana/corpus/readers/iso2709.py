"""MARC 21 in its exchange format."""

import logging
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO

from asiasana.corpus.catalogue import from_marc
from asiasana.corpus.document import Document
from asiasana.corpus.marc import END_OF_RECORD, MAX_RECORD, MarcRecord
from asiasana.corpus.marc_encoding import EncodingError, MarcDecoders
from asiasana.corpus.readers.source import Source
from asiasana.plumbing import files

_BETWEEN_RECORDS = b"\r\n\0\x1a \xef\xbb\xbf"
_SAMPLE = 200  # records that show the file's encoding

log = logging.getLogger(__name__)


def read(source: Source) -> Iterator[Document]:
    with files.open_bytes(source.path) as file:
        records = _split(file)
        first = list(islice(records, _SAMPLE))
        decoders = MarcDecoders([data for data, _ in first], source.encoding)
        for number, (data, ended) in enumerate(chain(first, records), 1):
            if number == 1 and not (data[:5].isdigit() and data[12:17].isdigit()):
                raise files.not_a("MARC in ISO 2709", data, source.path)
            if not ended:
                raise source.error(f"record {number} is cut short", "Copy the file again.")
            try:
                decode, is_cut = decoders(data)
                record = MarcRecord.from_iso2709(data, decode)
            except ValueError as error:
                cause, remedy = str(error), "Export it again, in UTF-8."
                if isinstance(error, UnicodeError | EncodingError):
                    remedy = "Export it in UTF-8, or give --encoding, such as marc-8 or latin-1."
                    cause = cause if isinstance(error, EncodingError) else "its encoding is mixed"
                source.on_error(source.error(f"record {number} cannot be read: {cause}", remedy))
                continue
            if is_cut:
                cut = "a subfield ends in half a UTF-8 character, which was left out"
                log.warning("%s, record %d: %s.", source.path, number, cut)
            yield from_marc(record, "")


def _split(file: IO[bytes]) -> Iterator[tuple[bytes, bool]]:
    """Records by their terminators, so that one with a wrong length spoils no other."""
    rest = b""
    while len(rest) <= MAX_RECORD and (block := file.read(1 << 18)):
        *records, rest = (rest + block).split(END_OF_RECORD)
        yield from ((record.lstrip(_BETWEEN_RECORDS), True) for record in records)
        rest = rest.lstrip(_BETWEEN_RECORDS)
    if rest:
        yield rest, False
