"""XML as repositories really send it, made into XML that parses.

One stray character would otherwise end the parsing, and lose every record after it.
"""

import codecs
import re
from collections.abc import Iterator
from functools import partial
from html import unescape
from html.entities import html5
from itertools import chain
from typing import IO
from xml.parsers import expat

from asiasana.errors import InputError
from asiasana.plumbing import files
from asiasana.plumbing.files import NOT_IN_XML, AnyPath

_BLOCK = 1 << 16
_SAMPLE = 1 << 20
_DECLARES_UTF8 = re.compile(rb"\s*<\?xml[^>]*encoding=.utf-?8", re.IGNORECASE)
_CONTROLS = bytes(code for code in range(32) if code not in b"\t\n\r")
_BLANKED = bytes.maketrans(_CONTROLS, b" " * len(_CONTROLS))
_NONCHARACTER = re.compile(rb"\xef\xbf[\xbe\xbf]")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_CDATA = re.compile(rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))", re.DOTALL)
_LESS_THAN = re.compile(rb"<(?=[\s\d=<.,-])")
_FIELD = rb"(?:dc(?:terms)?:\w+|dim:field|dcvalue)\b"
_FIELD_WITH_TAGS = re.compile(
    rb"(<(%b)[^<>]*+(?<!/)>)([^<]*+(?:<(?!/?%b)[^<]*+)++)(?=</\2>)" % (_FIELD, _FIELD)
)
_REFERENCE = re.compile(
    rb"&(?!(?:amp|lt|gt|quot|apos);)"
    rb"(?:((?:#\d{1,7}|#x[0-9A-Fa-f]{1,6});(?:&#(?:5[67]\d{3}|x[dD][c-fC-F]\w\w);)?)|([\w.-]+;))?"
)


def mended_blocks(file: IO[bytes], path: AnyPath, encoding: str | None) -> Iterator[bytes]:
    """The content in UTF-8, less what XML forbids, and with a lone & or < made into text."""
    in_cdata, mend = False, None
    for block in _whole_tags(_in_utf8(file, path, encoding)):
        if mend is None:
            if not (block := block.lstrip()):
                continue
            mend = partial(_mended_reference, declares_own=b"<!DOCTYPE" in block)
        opening = b"<![CDATA[" * in_cdata
        parts = _CDATA.split(opening + block)
        in_cdata = len(parts) > 1 and not parts[-2].endswith(b"]]>")
        parts[::2] = (_LESS_THAN.sub(b"&lt;", _REFERENCE.sub(mend, part)) for part in parts[::2])
        parts[::2] = (_FIELD_WITH_TAGS.sub(_mended_field, part) for part in parts[::2])
        yield b"".join(parts)[len(opening) :]


def _in_utf8(file: IO[bytes], path: AnyPath, encoding: str | None) -> Iterator[bytes]:
    head = file.read(_SAMPLE)
    encoding = encoding or ("utf-8" if _DECLARES_UTF8.match(head) else None)
    try:
        codec = files.encoding_of(head, path, encoding, markup=True)
    except InputError:
        raise files.not_a("XML", head, path) from None
    errors = "surrogateescape" if codec == "utf-8-sig" else "replace"
    start = (head[at : at + _BLOCK] for at in range(0, len(head), _BLOCK))
    blocks = chain(start, iter(partial(file.read, _BLOCK), b""))
    for text in codecs.iterdecode(blocks, codec, errors):
        try:
            data = text.encode()
        except UnicodeEncodeError:  # a record that was pasted from Windows into a UTF-8 reply
            data = _STRAY_BYTE.sub(lambda byte: unescape(f"&#{ord(byte[0]) & 255};"), text).encode()
        yield _NONCHARACTER.sub(b" ", data.translate(_BLANKED))


def _whole_tags(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """The same bytes, cut where no reference or CDATA mark is, and if possible between fields."""
    rest = b""
    for block in blocks:
        block = rest + block
        end = block.rfind(b">") + 1 or block.rfind(b"&", 1) % (len(block) + 1)
        field = max(block.rfind(start, 1, end) for start in (b"<dc", b"<dim:"))
        end = field if field > 0 else end
        rest = block[end:]
        yield block[:end]
    if rest:
        yield rest


def _mended_reference(found: re.Match[bytes], declares_own: bool) -> bytes:
    numbers, name = found[1], (found[2] or b"").decode()
    if numbers:
        codes = [int(n[1:], 16) if n[:1] == b"x" else int(n) for n in re.findall(rb"\w+", numbers)]
        # 128 to 159 mean Windows' letters, and Java writes an emoji as its two halves.
        text = "".join(
            unescape(f"&#{code};") if 128 <= code < 160 or code > 0x10FFFF else chr(code)
            for code in codes
        )
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    elif name in html5:
        text = html5[name]
    else:
        return found[0] if name and declares_own else b"&amp;" + found[0][1:]
    return b"".join(b"&#%d;" % ord(letter) for letter in NOT_IN_XML.sub(" ", text))


def _mended_field(found: re.Match[bytes]) -> bytes:
    """Tags in a value that do not pair up, such as a pasted <br> or <name@host>, are its text."""
    try:
        expat.ParserCreate().Parse(b"<a>%b</a>" % found[3], True)
    except expat.ExpatError:
        return found[1] + found[3].replace(b"<", b"&lt;").replace(b">", b"&gt;")
    return found[0]
