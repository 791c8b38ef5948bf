"""A MARC 21 record, held so that every field can be written back exactly as it was read."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

SUBFIELD, END_OF_FIELD, END_OF_RECORD = "\x1f", b"\x1e", b"\x1d"
MAX_RECORD, MAX_FIELD = 99_999, 9_999  # bytes; ISO 2709 has no more digits for them

# The union catalogue Melinda knows a machine-assigned field by exactly this in $7.
BY_MACHINE = "(dpenmw)AI"

Field = tuple[str, str]
Decoder = Callable[[bytes], str]


class MarcRecord(NamedTuple):
    """A field is its tag and its content as in ISO 2709: indicators, then marked subfields."""

    leader: str
    fields: list[Field]

    @classmethod
    def from_iso2709(cls, data: bytes, decode: Decoder = bytes.decode) -> "MarcRecord":
        """Parse a record without its terminator. A damaged one raises ValueError."""
        leader, base = data[:24].decode("ascii"), int(data[12:17])
        directory = data[24 : base - 1].decode("ascii")
        if not directory or len(directory) % 12 or data[base - 1 : base] != END_OF_FIELD:
            raise ValueError("its directory is damaged")
        fields, end = [], base
        for at in range(0, len(directory), 12):
            start = base + int(directory[at + 7 : at + 12])
            stop = start + int(directory[at + 3 : at + 7])
            if data[stop - 1 : stop] != END_OF_FIELD or data[start - 1 : start] != END_OF_FIELD:
                return cls(leader, _recoded_fields(directory, data[base:], decode))
            fields.append((directory[at : at + 3], decode(data[start : stop - 1])))
            end = max(end, stop)
        if end != len(data):
            raise ValueError("it runs into the next record")
        return cls(leader, fields)

    def as_iso2709(self) -> bytes:
        """The record in UTF-8. One that the format cannot hold raises ValueError."""
        directory, contents, start = [], [], 0
        for tag, content in self.fields:
            data = content.encode() + END_OF_FIELD
            if len(data) > MAX_FIELD or len(tag.encode()) != 3:
                raise ValueError(f"field {tag} does not fit")
            directory.append(f"{tag}{len(data):04}{start:05}")
            contents.append(data)
            start += len(data)
        base = 24 + 12 * len(directory) + 1
        if (length := base + start + 1) > MAX_RECORD:
            raise ValueError(f"it has over {MAX_RECORD:,} bytes")
        old = self.leader.ljust(24)
        head = f"{length:05}{old[5:9]}a22{base:05}{old[17:20]}4500{''.join(directory)}"
        return b"".join([head.encode("ascii", "replace"), END_OF_FIELD, *contents, END_OF_RECORD])


def subfields(content: str) -> list[tuple[str, str]]:
    return [(part[:1], part[1:]) for part in content.split(SUBFIELD)[1:]]


def values(content: str, codes: str) -> list[str]:
    """The subfields that have one of these codes, in order."""
    return [part[1:].strip() for part in content.split(SUBFIELD)[1:] if part and part[0] in codes]


def links(content: str) -> set[str]:
    """The link numbers in $8, which may go on with a sequence number and a type: '3.1\\p'."""
    return {re.split(r"[.\\]", link)[0] for link in values(content, "8")}


def make_field(tag: str, indicators: str, parts: Iterable[tuple[str, str]]) -> Field:
    return tag, indicators + "".join(SUBFIELD + code + value for code, value in parts)


def _recoded_fields(directory: str, data: bytes, decode: Decoder) -> list[Field]:
    """Of a file that was converted as text, so that its lengths are those of another encoding."""
    entries = [directory[at : at + 12] for at in range(0, len(directory), 12)]
    *contents, rest = map(decode, data.split(END_OF_FIELD))
    lengths = [int(entry[3:7]) - 1 for entry in entries]
    if rest or lengths not in (list(map(len, contents)), [len(c.encode()) for c in contents]):
        raise ValueError("its fields are not where its directory says")
    return [(entry[:3], content) for entry, content in zip(entries, contents, strict=True)]
