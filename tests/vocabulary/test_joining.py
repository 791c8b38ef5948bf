"""Equivalents, headings, and the vocabularies that do not speak SKOS."""

from pathlib import Path

import pytest

from asiasana import Indexer, Vocabulary

EX, YSO = "http://example.org/", "http://www.yso.fi/onto/yso/"


def test_the_first_file_gives_the_label_and_the_notation(turtle):
    new = turtle(':a a skos:Concept ; skos:prefLabel "saasteet (meret)"@fi ; skos:notation "2" .')
    old = turtle(':a a skos:Concept ; skos:prefLabel "meret"@fi, "hav"@sv ; skos:notation "1" .')
    joined, reverse = Vocabulary.load(new, old), Vocabulary.load(old, new)
    assert joined.labels("fi").texts == ["saasteet (meret)", "meret"]
    assert (joined.label(0, "sv"), joined.notation(0)) == ("hav", "2")
    assert (reverse.label(0, "fi"), reverse.notation(0)) == ("meret", "1")


def test_yso_keeps_its_labels_beside_a_domain_ontology(shared):
    yso = Vocabulary.load(shared / "vocabularies/yso.ttl.gz")
    joined = Vocabulary.load(yso, shared / "vocabularies/pto.ttl.gz")
    same = [(n, joined.index(uri)) for n, uri in enumerate(yso.uris)]
    own = [(n, m) for n, m in same if joined.uris[m] == yso.uris[n]]
    assert len(own) > 35_900
    assert all(yso.label(n, "fi") == joined.label(m, "fi") for n, m in own)


@pytest.mark.parametrize("compiled_first", [False, True])
def test_a_merged_concept_keeps_all_its_uris(turtle, compiled_first):
    first = turtle(
        f""":a skos:exactMatch :b . :b owl:equivalentClass <{YSO}p1>, [ a owl:Class ] .
            :old owl:deprecated true ; skos:exactMatch :a . :c skos:closeMatch <{YSO}p2> .""",
        "abc",
    )
    second = turtle(":d owl:sameAs :b .", "d")
    joined = Vocabulary.load(Vocabulary.load(first) if compiled_first else first, second)
    assert list(joined.uris) == [EX + "a", EX + "c"]
    assert joined.equivalents(0) == [EX + "b", EX + "d", YSO + "p1"]
    assert joined.equivalents(0, outside=False) == [EX + "b", EX + "d"]
    assert joined.equivalents(1) == []
    assert [joined.index(EX + name) for name in ("a", "b", "d", "old")] == [0] * 4
    assert joined.concepts_under(YSO) == {YSO + "p1": 0}


def test_a_vocabulary_in_a_format_1_model_has_no_equivalents():
    vocabulary = Indexer.load(Path(__file__).parents[1] / "core/stored/model-1").vocabulary
    assert vocabulary.equivalents(0) == []
    assert vocabulary.concepts_under(vocabulary.uris[0])[vocabulary.uris[0]] == 0


@pytest.mark.parametrize(
    "kind",
    ["http://www.yso.fi/onto/yso-meta/Hierarchy", "http://zbw.eu/namespaces/zbw-extensions/Thsys"],
)
def test_headings_stay_in_the_hierarchy_but_are_selected_only_by_name(load, kind):
    vocabulary = load(
        f":a a <{kind}> ; skos:inScheme :s . :b skos:broader :a ; skos:inScheme :s .", "ab"
    )
    assert vocabulary.broader[1].tolist() == [0]
    for include in [], [f"branch:{EX}a"], [EX + "s"]:
        assert vocabulary.select(include).tolist() == [False, True]
    for include in [kind], [EX + "a"]:
        assert vocabulary.select(include).tolist() == [True, False]


def test_the_headings_of_published_vocabularies(shared):
    assert (~Vocabulary.load(shared / "vocabularies/stw.ttl.gz").select()).sum() == 497
    for name in "vocabularies/yso.ttl.gz", "formats/vocabularies/skosmos-yso.ttl":
        vocabulary = Vocabulary.load(shared / name)
        assert not vocabulary.select()[vocabulary.index(YSO + "p1435")]  # fyysiset objektit


@pytest.mark.parametrize(
    "text",
    [
        """@prefix g: <https://d-nb.info/standards/elementset/gnd#> .
        :a a g:SubjectHeadingSensoStricto ; g:preferredNameForTheSubjectHeading "Hund" ;
            g:variantNameForTheSubjectHeading "Köter" ; g:broaderTermGeneral :b .
        :b a g:PlaceOrGeographicName ; g:preferredNameForThePlaceOrGeographicName "Tier" .""",
        """@prefix o: <http://www.geneontology.org/formats/oboInOwl#> .
        o:hasExactSynonym a owl:AnnotationProperty ; rdfs:label "has_exact_synonym" .
        :a a owl:Class ; rdfs:label "Hund" ; o:hasExactSynonym "Köter" ; rdfs:subClassOf :b .
        :b a owl:Class ; rdfs:label "Tier" .
        :c a owl:Class ; rdfs:label "old" ;
            <http://purl.obolibrary.org/obo/IAO_0100001> :a .""",
        """@prefix m: <http://www.loc.gov/mads/rdf/v1#> .
        :a a m:Authority ; m:authoritativeLabel "Hund" ; m:hasVariant [ m:variantLabel "Köter" ] ;
            m:hasBroaderAuthority :b .
        :b a m:Authority ; m:authoritativeLabel "Tier" .""",
    ],
    ids=["GND", "OBO", "MADS"],
)
def test_other_schemas_say_what_skos_says(load, text):
    vocabulary = load(text)
    concepts, kinds, texts = vocabulary.labels("de")
    assert (concepts.tolist(), kinds.tolist(), texts) == (
        [0, 0, 1],
        [0, 1, 0],
        ["Hund", "Köter", "Tier"],
    )
    assert vocabulary.broader[0].tolist() == [1]
