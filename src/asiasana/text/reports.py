"""The parts of a thesis or a report that do not tell what it is about."""

import re
from collections.abc import Iterator

_SHORTEST = 12_000  # characters; a shorter text has no such parts worth telling apart
_COVER = 1200
_STRETCH, _FEWEST_CITATIONS = 700, 2  # characters of a list of references have so many years
_MOST_METHODS = 0.25  # of the text

_FLAGS = re.IGNORECASE | re.MULTILINE | re.VERBOSE
_COVER_LINE = re.compile(
    r"""^[^\n]{0,40}?(
        (yliopisto|korkeakoulu|tiedekunta|laitos|koulutusohjelma|tutkinto-ohjelma|maisteriohjelma
          |tutkielma|opinnäytetyö|diplomityö|kandidaatintyö|väitöskirja|pro\ gradu
          |universitet|högskolan?|fakulteten|avhandling|examensarbete|thesis|dissertation
          |university)(\ \(\w+\))?([ ,]+[\d.]+)?
      | \b(university|faculty|department|school|degree\ programme|ohjaajat?|tarkastajat?
          |supervisors?|handledare|fakulteten|institutionen)(\ (of|in|för)\ |:)[^\n]{1,50}
    )[ \t\r]*$""",
    _FLAGS,
)
_REFERENCES = re.compile(
    r"""^[ \t]*(\d+\.?[ \t]+)?(lähteet|lähdeluettelo|lähteitä|kirjallisuus|viitteet
        |lähteet\ ja\ kirjallisuus|källor|källförteckning|referenser|litteratur(förteckning)?
        |references|bibliography|works\ cited|literatur(verzeichnis)?):?[ \t\r]*$""",
    _FLAGS,
)
_CITATION = re.compile(r"\b(1[89]|20)\d\d[a-z]?\b|https?://")
_METHODS = re.compile(
    r"""^[ \t]*(?P<number>\d)\.?[ \t]+([^\W\d]+,?\ ){0,3}
        (\w*menetelmät?|toteutus|\w*metod(er|ologia?|it)?|methods?|methodology)[ \t\r]*$""",
    _FLAGS,
)


def without_apparatus(text: str) -> str:
    """With spaces for the institution's lines on the cover, the chapter on methods and the lists
    of references, so that offsets stay as they are."""
    if len(text) < _SHORTEST:
        return text
    pieces: list[str] = []
    done = 0
    for start, end in sorted(_apparatus(text)):
        if end > (start := max(start, done)):
            pieces += text[done:start], " " * (end - start)
            done = end
    return "".join([*pieces, text[done:]])


def _apparatus(text: str) -> Iterator[tuple[int, int]]:
    cover = text.rfind("\n", 0, _COVER)
    yield from (line.span() for line in _COVER_LINE.finditer(text, 0, max(cover, 0)))
    end = len(text) // 10  # before that, the heading is a line of the contents
    while heading := _REFERENCES.search(text, end):
        end = heading.end()
        while len(_CITATION.findall(text, end, end + _STRETCH)) >= _FEWEST_CITATIONS:
            end += _STRETCH
        if end > heading.end():
            yield heading.start(), min(end, len(text))
    for heading in list(_METHODS.finditer(text, len(text) // 10))[:3]:
        following = re.compile(
            rf"^[ \t]*{int(heading['number']) + 1}\.?[ \t]+[^\W\d]", re.MULTILINE
        )
        limit = heading.end() + int(_MOST_METHODS * len(text))
        if after := following.search(text, heading.end(), limit):
            yield heading.start(), after.start()
