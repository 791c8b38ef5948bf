import pytest
from hypothesis import given
from hypothesis import strategies as st

from asiasana import Document
from asiasana.errors import InputError, LimitError
from asiasana.keyphrases import KeyphraseExtractor
from asiasana.keyphrases.extractor import MAX_CHARACTERS
from asiasana.keyphrases.sampling import sample_within

FINNISH, ENGLISH = KeyphraseExtractor.untrained("fi"), KeyphraseExtractor.untrained("en")


def labels(extractor, text):
    return [phrase.label for phrase in extractor.suggest(text, threshold=0)]


@pytest.mark.parametrize(
    ("written", "base"),
    [
        ("semanttisessa webissä", "semanttinen web"),
        ("semanttisen webin", "semanttinen web"),
        ("puolueiden kannatuksesta", "puolueiden kannatus"),
        ("julkisen sektorin rahoitukseen", "julkisen sektorin rahoitus"),
        ("digitaalisten kirjastojen", "digitaalinen kirjasto"),
        ("kestävästä kehityksestä", "kestävä kehitys"),
        ("uusiutuvien energialähteiden", "uusiutuva energialähde"),
        ("sovelletun matematiikan", "sovellettu matematiikka"),
        ("toisesta maailmansodasta", "toinen maailmansota"),
        ("kirkollisissa häissä", "kirkolliset häät"),
        ("ylimääräisistä eduskuntavaaleista", "ylimääräiset eduskuntavaalit"),
        ("Suomen historiasta", "Suomen historia"),
        ("Aleksis Kivelle", "Aleksis Kivi"),
        ("EU:n jäsenmaissa", "EU:n jäsenmaa"),
        ("HelMet-kirjastoista", "HelMet-kirjasto"),
        ("tietokannasta", "tietokanta"),
        ("Finnassa", "Finna"),
        ("tekijän-\noikeuden", "tekijänoikeus"),
    ],
)
def test_finnish_phrases_come_in_a_grammatical_base_form(written, base):
    found = {m.text: p.label for p in FINNISH.suggest(f"Puhun {written}.") for m in p.mentions}
    assert found[written] == base


def test_finnish_words_that_do_not_agree_are_no_phrase():
    found = labels(FINNISH, "Raha on tärkeää kirjastolle, ja opiskelijat kirjoja lukevat.")
    assert sorted(found) == ["kirja", "kirjasto", "opiskelija", "raha"]


def test_the_forms_of_a_phrase_count_together_and_outrank_its_parts():
    text = "Semanttinen web\nPuhumme semanttisesta webistä. Semanttisen webin ajatus on vanha."
    best = FINNISH.suggest(text)[0]
    assert best.label == "semanttinen web"
    assert [(m.start, m.end) for m in best.mentions] == [(0, 15), (24, 45), (47, 64)]
    assert best.uri is None


def test_a_text_settles_its_own_ambiguous_forms():
    [phrase] = FINNISH.suggest("Puhumme käytöstä ja käytön.")
    assert (phrase.label, len(phrase.mentions)) == ("käyttö", 2)


def test_english_noun_phrases():
    text = (
        "Neural networks learn distributed representations. We propose a new pruning method for "
        "Web-based IT services, which reduces memory use, and it was tested on a neural network."
    )
    assert set(labels(ENGLISH, text)) == {
        "neural network",
        "distributed representations",
        "pruning method",
        "Web-based IT services",
        "memory",
    }


def test_other_languages_and_mixed_batches():
    texts = [
        "Die Bibliothek hat eine digitale Sammlung und einen Lesesaal für die Studenten.",
        "The library has a digital collection and a reading room for the students.",
    ]
    german, english = KeyphraseExtractor.untrained("de,en").suggest_batch(texts)
    assert "digitale Sammlung" in [phrase.label for phrase in german]
    assert "digital collection" in [phrase.label for phrase in english]


WORDS = [
    "suuren",
    "kirjaston",
    "kirjat",
    "web",
    "the",
    "models",
    "used",
    " ",
    " ",
    "\n",
    ", ",
    "-",
    "7",
]


@given(st.lists(st.lists(st.sampled_from(WORDS)).map(" ".join), max_size=4))
def test_a_text_has_the_same_phrases_in_any_batch(texts):
    for extractor in (FINNISH, ENGLISH):
        together = extractor.suggest_batch(texts, mentions=True)
        assert together == [extractor.suggest(text) for text in texts]
        for text, phrases in zip(texts, together, strict=True):
            assert all(text[m.start : m.end] == m.text for p in phrases for m in p.mentions)
            assert all(0 < p.score < 1 and p.label for p in phrases)


def test_refusals():
    with pytest.raises(LimitError, match="10,000,000"):
        FINNISH.suggest("x" * (MAX_CHARACTERS + 1))
    with pytest.raises(InputError, match="--include"):
        FINNISH.suggest("koira", include=["https://example.org/dogs"])


def test_a_large_corpus_is_sampled_evenly_and_in_order():
    documents = [Document("x" * 900, f"{number:04}") for number in range(2000)]
    assert sample_within(documents[:200], 200_000, 0) == documents[:200]
    numbers = [int(document.id) for document in sample_within(documents, 200_000, 0)]
    assert numbers == sorted(numbers)
    assert 180 < len(numbers) <= 200
    assert 0.4 < sum(number < 1000 for number in numbers) / len(numbers) < 0.6
