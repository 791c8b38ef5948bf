"""The vocabularies that MARC has a code for, known by their concepts' URIs."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from asiasana.vocabulary import Vocabulary

YKL_NAMESPACE = "http://urn.fi/URN:NBN:fi:au:ykl:"


class Scheme(NamedTuple):
    code: str  # in $2
    tag: str = "650"
    languages: tuple[str, ...] = ()  # that the code goes on to name, as in "yso/fin"

    @property
    def classifies(self) -> bool:
        return self.tag < "100"

    def class_name(self, number: str) -> str:
        """A class as a subject's label. A bare number would be taken for another scheme's."""
        return f"{self.code.upper()} {number}"


YSO = Scheme("yso", "650", ("fi", "sv", "en", "se"))
YKL, UDC, DDC = Scheme("ykl", "084"), Scheme("udc", "080"), Scheme("ddc", "082")
LCSH = Scheme("lcsh")
CLASSIFICATIONS = {scheme.code: scheme for scheme in (YKL, UDC, DDC)}
CLASS_NAMES = tuple(scheme.class_name("") for scheme in CLASSIFICATIONS.values())

_SCHEMES = {
    r"//www\.yso\.fi/onto/yso/p": YSO,
    r"//www\.yso\.fi/onto/ysa/": Scheme("ysa"),
    r"//www\.yso\.fi/onto/allars/": Scheme("allars"),
    r":fi:au:slm:": Scheme("slm", "655", ("fi", "sv")),
    r":fi:au:ykl:": YKL,
    r"//d-nb\.info/gnd/": Scheme("gnd"),
    r"//aims\.fao\.org/aos/agrovoc/": Scheme("agrovoc"),
    r"//id\.loc\.gov/authorities/subjects/": LCSH,
    r"//zbw\.eu/stw/": Scheme("stw"),
    # These two are mostly kept as local copies, under a namespace that names them.
    r"//udcdata\.info/|[/:]ud[ck]s?[/:#]": UDC,
    r"//dewey\.info/|[/:]ddc[/:#]": DDC,
}


@lru_cache(1 << 16)
def scheme_of(uri: str) -> Scheme | None:
    found = (scheme for mark, scheme in _SCHEMES.items() if re.search(mark, uri, re.IGNORECASE))
    return next(found, None)


def class_names(vocabulary: "Vocabulary") -> dict[str, int]:
    """The vocabulary's classes by `class_name`. One without a number goes by its labels."""
    names = {}
    for concept, uri in enumerate(vocabulary.uris):
        if (scheme := scheme_of(uri)) and scheme.classifies:
            notation = vocabulary.notation(concept)
            labels = (vocabulary.label(concept, code) for code in vocabulary.languages)
            for name in [notation] if notation else labels:
                names[scheme.class_name(name).casefold()] = concept
    return names
