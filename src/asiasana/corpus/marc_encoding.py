"""The encoding of an ISO 2709 record.

The leader has one place for it, which says UTF-8 or MARC-8. Systems that write Latin-1, and many
that write UTF-8, leave it as it was. No library tells MARC-8 from the others, so that is done here.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Literal

from asiasana.corpus.marc import SUBFIELD, Decoder

Coding = Literal["UTF-8", "cut", "mixed", "MARC-8", "8-bit", "doubtful"]

_UTF8_LETTER = re.compile(
    rb"\xc3[\x80-\xbf]|(?:[\xc4-\xdb][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}){2}"
)
# The first bytes of a character, where a system has cut a subfield to length.
_CUT = re.compile(
    rb"(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})(?=\.*(?:[\x1e\x1f]|\Z))"
)
# In MARC-8 an accent is a byte before its letter. In Latin-1 those bytes are à, ä, é and the like.
_BEYOND_ASCII = re.compile(
    rb"""(?P<only_marc8>
            \xeb[^\xeb\xec]{1,3}\xec | \xfa.\xfb | \x88[^\x89\x1e]+\x89  # marks that come in pairs
          | (?<=[a-z])[\xa7\xb1\xb2\xb5\xb8](?=[a-z]) | \b[\xa1\xa2\xa5](?=[a-z])  # slashed letters
          | [\xc2\xc3](?=\s?\d{4}) | \b[A-G][\xa9\xc4](?![A-Za-z]))  # copyright, flat, sharp
      | (?P<accented>[\xe0-\xfb]+[A-Za-z\xac\xad\xbc\xbd])
      | (?P<sign>[\xa1-\xae\xb0-\xba\xbc\xbd\xc0-\xc3\xc6-\xc8])
      | [\x80-\xff]""",
    re.VERBOSE,
)
# Common Latin-1 that would also pass as MARC-8: än and åg, but not the ñ of España or ã of São.
_NORDIC = re.compile(rb"(?!(?<=[aeiou])\xe4n[aeiou]|\xe4ao|\xe4oe)\xe4[a-z]|\xe5[egy]")
_ROMANCE = re.compile(rb"(?<![aeiouy])\xe9[a-z]|\xe9e|\xf1[aeiou]|\xe3o\b|\xe7[aou]|\xe2[cn]")
_PLAINLY_MARC8 = re.compile(rb"\xe8[aouAOU]|\xea[aA]|\x1b|&#x")  # also amid Latin-1 records
_DOS_OR_MAC = re.compile(rb"[a-z](?:[\x81\x82\x84\x86\x8a\x8c\x8e]|\x94[a-z])|[\x81\x86][a-z]")
# An accent of ISO 5426 or ISO 6937 before its letter, or a word in Cyrillic or Greek.
_NOT_WESTERN = re.compile(rb"[a-z][\xc1-\xcf][a-z]|[\xc0-\xff]{5}")
_NOT_MARC8 = re.compile(rb"[\x80-\x87\x8a-\x8c\x8f-\xa0\xaf\xbb\xbe\xbf\xc9-\xdf\xfc\xfd\xff]")
_REFERENCE = re.compile("&#x([0-9A-Fa-f]{4});")  # what MARC-8 has no code for


class EncodingError(ValueError):
    """A record cannot be read without a guess."""


class MarcDecoders:
    """A decoder for each record of a file. Its first records settle what one leaves open."""

    def __init__(self, first: Sequence[bytes], encoding: str | None) -> None:
        self._first = list(map(_without_codes, first))
        self._given = encoding and re.sub(r"[\W_]|sig$", "", encoding.lower())
        self._encoding = encoding or ""

    def __call__(self, data: bytes) -> tuple[Decoder, bool]:
        """The decoder, and whether it drops the stump of a character."""
        if _is_utf8(data) and _coding(data) == "UTF-8":
            return bytes.decode, False
        coding = _coding(data := _without_codes(data))
        if self._given == "marc8":
            return from_marc8, False
        if self._given not in (None, "utf8"):
            return partial(bytes.decode, encoding=self._encoding), False
        if coding == "cut":
            return _without_stumps, True
        if coding == "mixed" or self._given:
            raise EncodingError("it is UTF-8 only in part")
        if coding == "doubtful":
            coding = self._usual or ("8-bit" if _NORDIC.search(data) else coding)
        elif self._usual == "8-bit" and not _PLAINLY_MARC8.search(data):
            coding = "8-bit"
        if coding == "MARC-8":
            return from_marc8, False
        if _NOT_WESTERN.search(data):
            raise EncodingError("its encoding is not UTF-8, MARC-8 or Latin-1")
        if coding == "doubtful" or (self._usual == "MARC-8" and not _NORDIC.search(data)):
            raise EncodingError("its encoding may be MARC-8 or Latin-1, which differ here")
        if self._has_other_code_page or _DOS_OR_MAC.search(data):
            raise EncodingError("its encoding seems to be cp850 or mac-roman")
        return partial(bytes.decode, encoding="cp1252"), False

    @cached_property
    def _usual(self) -> Coding | None:
        counts = Counter(c for c in map(_coding, self._first) if c in ("MARC-8", "8-bit"))
        return next((coding for coding in counts if counts[coding] >= 0.9 * counts.total()), None)

    @cached_property
    def _has_other_code_page(self) -> bool:
        records = [record for record in self._first if _coding(record) == "8-bit"]
        return sum(bool(_DOS_OR_MAC.search(record)) for record in records) > len(records) / 10


def from_marc8(content: bytes) -> str:
    from pymarc import marc8_to_unicode

    if b"\x1b" not in content and _NOT_MARC8.search(content):
        raise EncodingError("it is MARC-8 only in part")
    text = SUBFIELD.join(marc8_to_unicode(part) for part in content.split(SUBFIELD.encode()))
    return _REFERENCE.sub(lambda found: _character(int(found[1], 16)) or found[0], text)


def _character(code: int) -> str:
    return chr(code) if code > 0x9F and not 0xD800 <= code < 0xE000 else ""


def _without_codes(data: bytes) -> bytes:
    """A subfield's code would pass for the first letter of its text."""
    return re.sub(rb"\x1f[0-9a-zA-Z]", b"\x1f", data)


def _without_stumps(content: bytes) -> str:
    return _CUT.sub(b"", content).decode()


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def _coding(data: bytes) -> Coding:
    says_utf8 = data[9:10] == b"a"
    if _is_utf8(data):
        has_escapes = not says_utf8 and (b"\x1b" in data or b"&#x" in data)
        return "MARC-8" if has_escapes and data.isascii() else "UTF-8"
    if b"\x1b" in data and not says_utf8:
        return "MARC-8"
    whole = _CUT.sub(b"", data)
    # With nothing else to show for UTF-8, a last byte is more likely Latin-1's ä than a stump.
    if _is_utf8(whole) and (not whole.isascii() or set(_CUT.findall(data)) == {b"\xc3"}):
        return "cut"
    if _UTF8_LETTER.search(data):
        return "mixed"
    votes = Counter(_vote(found, data) for found in _BEYOND_ASCII.finditer(data))
    if votes["MARC-8"] > 2 * votes["8-bit"]:
        return "MARC-8"
    return "8-bit" if votes["8-bit"] > 2 * votes["MARC-8"] else "doubtful"


def _vote(found: re.Match[bytes], data: bytes) -> Coding:
    from pymarc import marc8_to_unicode

    if found["only_marc8"]:
        return "MARC-8"
    if not found["accented"]:
        return "doubtful" if found["sign"] else "8-bit"
    letter = marc8_to_unicode(found[0], hide_utf8_warnings=True)
    if len(letter) > 1:
        return "8-bit"  # no alphabet has such a letter
    is_rare = letter > "\u017f" and found[0][0] != 0xF2  # a dot below is common in romanisation
    if is_rare or _NORDIC.match(data, found.start()) or _ROMANCE.match(data, found.start()):
        return "doubtful"
    return "MARC-8"
