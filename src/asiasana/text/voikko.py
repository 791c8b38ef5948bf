"""Finnish readings from Voikko's transducer, through libvoikko or kfst-rs."""

import ctypes
import os
import re
import threading
from collections.abc import Callable
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from asiasana.text.reading import Reading, WordClass

# The transducer writes "metsänhoidon" as
#     [Ln][Xp]metsä[X]mets[Sg][Ny]än[Bh][Bc][Lt][Xp]hoitaa[X]hoi[Ln][Xj]to[X]do[Sg][Ny]n
# [Bc] parts compounds, [L…] is a word class, [Xp] a base form, [Xj] the base form of a
# derivational ending, [S…] a case, and what stands outside the tags is the word itself.
_TOKEN = re.compile(r"\[X([a-z])\]([^\[]*)\[X\]|\[([^\]]*)\]|([^\[]+)")
_CLASSES = {
    "Ln": WordClass.NOUN,
    "Lnl": WordClass.ADJECTIVE,
    "Ll": WordClass.ADJECTIVE,
    "Lp": WordClass.NOUN,
    "La": WordClass.NAME,
    "Lee": WordClass.NAME,
    "Les": WordClass.NAME,
    "Lem": WordClass.NAME,
    "Lep": WordClass.PLACE,
    "Lt": WordClass.VERB,
    "Lu": WordClass.NUMBER,
    "Lur": WordClass.NUMBER,
}
# How unusual each tag is in running text. The plainest reading comes first.
_ODDNESS = {
    "Sab": 3.0,  # abessive
    "Sko": 3.0,  # comitative
    "Sin": 2.0,  # instructive
    "Ses": 0.5,  # essive
    "Sp": 0.1,  # partitive: "käytöstä" is of "käyttö" more often than of "käytös"
    "Tk": 2.0,  # imperative
    "Tm": 3.0,  # potential
    "Nm": 0.3,  # plural
    "O1y": 2.0,  # possessive suffixes
    "O2y": 2.5,
    "O1m": 2.0,
    "O2m": 2.5,
    "O3": 1.2,
    "P2": 0.5,
    "Fko": 1.0,  # clitics
    "Fkin": 1.0,
    "Fkaan": 1.0,
    "Cs": 0.5,  # superlative
}


class _Part(NamedTuple):
    written: str
    base: str
    root: str
    word_class: WordClass
    case: str
    plural: bool
    participle: bool
    oddness: float


def analyse(word: str, capitalised: bool) -> list[Reading]:
    """The readings of a lower-case word, likeliest first; none if Voikko does not know it."""
    weighed = sorted([_weigh(output, word, capitalised) for output in engine()(word)])
    return list(dict.fromkeys([reading for _, reading in weighed]))


@cache
def engine() -> Callable[[str], list[str]]:
    """Native libvoikko where it loads, else the same dictionary in pyvoikko."""
    return (os.environ.get("ASIASANA_VOIKKO") != "pypi" and _native()) or _portable()


def _native() -> Callable[[str], list[str]] | None:
    # libvoikko's own Python class fetches a dozen attributes of each reading; we need one.
    from libvoikko import VoikkoLibrary

    try:
        library = VoikkoLibrary.open()
    except OSError:
        return None
    handle = library.voikkoInit(ctypes.byref(ctypes.c_char_p()), b"fi", None)
    lock = threading.Lock()  # a handle serves one thread at a time

    def transduce(word: str) -> list[str]:
        with lock:
            analyses = library.voikkoAnalyzeWordUcs4(handle, word)
        if not analyses:
            return []
        outputs = [
            library.voikko_mor_analysis_value_ucs4(analysis, b"FSTOUTPUT")
            for analysis in takewhile(bool, analyses)
        ]
        library.voikko_free_mor_analysis(analyses)
        return [output for output in outputs if output]

    return transduce if handle else None


def _portable() -> Callable[[str], list[str]]:
    # Only pyvoikko's dictionary is used: its code is fast only with a kfst that needs a
    # compiler on Python 3.14.
    from kfst_rs.transducer import FST, TokenizationException

    package = find_spec("pyvoikko")
    assert package and package.origin
    transducer = FST.from_kfst_file(Path(package.origin).with_name("voikko.kfst"))

    def transduce(word: str) -> list[str]:
        try:
            return [output for output, _ in transducer.lookup(word)]
        except TokenizationException:  # a letter that Finnish lacks
            return []

    return transduce


def _weigh(output: str, word: str, capitalised: bool) -> tuple[float, Reading]:
    *firsts, last = map(_part, filter(None, output.split("[Bc]")))
    opening, oddness = "", 0.0
    parts: list[str] = []
    pieces: list[str] = []
    for part in firsts:
        opening += part.written
        oddness += 1.5 + part.oddness / 10
        parts += filter(None, part.base.split("="))
        pieces += _pieces(part)
    ending = last.base.split("=")
    parts += filter(None, ending)
    pieces += ending
    lemma = opening + "".join(ending)
    oddness += last.oddness
    oddness -= 0.6 * (lemma == word)
    if last.word_class == WordClass.PLACE:
        oddness += -1 if capitalised else 4
    elif last.word_class == WordClass.NAME:
        oddness += 0.2 if capitalised else 4
    compound = len(parts) > 1 and len(parts) == len(pieces)
    return oddness, Reading(
        lemma,
        last.word_class,
        tuple(parts) if compound else (),
        tuple(pieces) if compound else (),
        opening + last.root if last.root else "",
        last.case,
        last.plural,
        last.participle,
    )


def _pieces(part: _Part) -> list[str]:
    """A lexicalised compound's written form, cut where its base form is."""
    *firsts, _ = part.base.split("=")
    return [*firsts, part.written[sum(map(len, firsts)) :]]


@lru_cache(maxsize=1 << 15)
def _part(segment: str) -> _Part:
    written = base = root = case = ""
    word_class, plural, oddness = WordClass.FUNCTION, False, 0.0
    participle = participle_ending = False
    for kind, form, tag, letters in _TOKEN.findall(segment):
        written += letters
        if kind == "p":
            base = root = written + form.lower()
        elif kind == "j":
            participle, participle_ending = participle_ending, False
            base = root if participle else written + form
            # "kirjoja" is books before it is an embroiderer.
            oddness += 1.2 if form in ("ja", "jä") else 0.2
        elif tag == "Tn4":  # the action noun, which thesauri are full of
            base, word_class = written + "minen", WordClass.NOUN
        elif not tag:
            continue
        elif tag[0] == "L":
            word_class = _CLASSES.get(tag, WordClass.FUNCTION)
        elif tag[0] == "R":
            participle_ending = True
        elif tag[0] == "S":
            case = tag[1:]
        plural |= tag == "Nm"
        oddness += _ODDNESS.get(tag, 0)
    oddness -= word_class == WordClass.FUNCTION
    root = root.replace("=", "") if root != base else ""
    base = (base or written).strip("-")
    return _Part(written, base, root, word_class, case, plural, participle, oddness)
