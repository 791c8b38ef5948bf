from itertools import count

import pytest

from asiasana import Vocabulary

PREFIXES = """\
@prefix : <http://example.org/> .
@prefix meta: <http://example.org/meta/> .
@prefix dct: <http://purl.org/dc/terms/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
"""


@pytest.fixture
def turtle(tmp_path):
    """Write Turtle to a new file. Each letter of `concepts` is declared as a labelled concept."""
    numbers = count()

    def write(text="", concepts=""):
        path = tmp_path / f"vocabulary{next(numbers)}.ttl"
        declared = "".join(f':{c} a skos:Concept ; skos:prefLabel "{c}"@fi .\n' for c in concepts)
        path.write_text(PREFIXES + declared + text, encoding="utf-8")
        return path

    return write


@pytest.fixture
def load(turtle):
    return lambda text="", concepts="": Vocabulary.load(turtle(text, concepts))
