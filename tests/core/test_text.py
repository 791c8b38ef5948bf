import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from asiasana.errors import InputError
from asiasana.text import voikko
from asiasana.text.language import detect, parse_languages
from asiasana.text.lexicon import Lexicon
from asiasana.text.morphology import morphology_for
from asiasana.text.words import spelling, split


@pytest.fixture(params=["native", "pypi"])
def finnish(request, monkeypatch):
    engine = voikko._native() if request.param == "native" else voikko._portable()
    if engine is None:
        pytest.skip("needs libvoikko and its Finnish dictionary")
    monkeypatch.setattr(voikko, "engine", lambda: engine)
    return morphology_for("fi")


def test_words_keep_their_endings_and_hyphens():
    text = "EU:hun, sosiaali- ja terveyspalvelut (kuorma-autot): vaa'an 1990-luku"
    assert split(text).forms == [
        *("EU:hun", "sosiaali-", "ja", "terveyspalvelut", "kuorma-autot", "vaa'an", "1990-luku")
    ]


def test_sentences_end_at_stops_and_blank_lines_but_not_at_abbreviations_or_wraps():
    words = split("Osta esim. maitoa\nkaupasta. Tule kotiin!\n\nhyvä")
    assert words.sentences.tolist() == [0, 0, 0, 0, 1, 1, 2]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("kir\u00adjas\u00adto", ["kirjasto"]),
        ("kirjas-\ntoissa", ["kirjastoissa"]),
        ("kirjas-\r\n  toissa", ["kirjastoissa"]),
        ("kirjas\u00ad\ntoissa", ["kirjastoissa"]),
        ("kuorma-\nauto", ["kuorma-auto"]),
        ("EU-\nmaat", ["EU-maat"]),
        ("sosiaali-\nja terveys", ["sosiaali-", "ja", "terveys"]),
        (unicodedata.normalize("NFD", "hyönteisiä"), ["hyönteisiä"]),
        ("muutos¹² km²", ["muutos", "km2"]),
        ("ﬁlosoﬁa", ["filosofia"]),
        ("https://example.org/kissat?a=1, www.example.org ja a@example.org", ["", "", "ja", ""]),
    ],
)
def test_spelling_undoes_typesetting(text, expected):
    assert [spelling(form) for form in split(text).forms] == expected


@given(st.text(st.one_of(st.sampled_from("aä -\n.:@/'\u00ad\u0308_"), st.characters())))
def test_offsets_point_at_the_words_and_any_word_can_be_described(text):
    words, lexicon = split(text), Lexicon("fi", "voikko")
    assert [text[a:b] for a, b in zip(words.starts, words.ends, strict=True)] == words.forms
    assert all(len(lexicon[form]) >= 8 for form in words.forms)


@pytest.mark.parametrize(
    ("form", "lemma"),
    [
        ("kirjastoissa", "kirjasto"),
        ("KIRJASTOISSA", "kirjasto"),
        ("EU:hun", "eu"),
        ("metsänhoidon", "metsänhoito"),
        ("runoilijoiden", "runoilija"),
        ("kirjoittamisesta", "kirjoittaminen"),
        ("Pohjois-Karjalassa", "pohjois-karjala"),
        ("Uudenmaan", "uusimaa"),
        ("ovat", "olla"),
        ("lastenkirjoja", "lastenkirja"),
        ("tietokannasta", "tietokanta"),
        ("ihmis-", "ihminen"),
    ],
)
def test_likeliest_finnish_lemma(finnish, form, lemma):
    assert finnish.readings(form)[0].lemma == lemma


def test_every_reading_and_compound_part_is_kept(finnish):
    lemmas = {reading.lemma for reading in finnish.readings("alusta")}
    assert lemmas == {"alku", "alus", "alunen", "alusta", "alustaa"}
    assert finnish.readings("tekijänoikeuslaissa")[0].parts == ("tekijä", "oikeus", "laki")


@pytest.mark.parametrize(
    ("language", "analyzer", "form", "lemma"),
    [
        ("en", None, "Libraries", "library"),
        ("sv", None, "böckerna", "bok"),
        ("nb", None, "bilene", "bil"),
        ("fi", "snowball", "taloissa", "talo"),
        ("fi", "none", "Taloissa", "taloissa"),
    ],
)
def test_other_analyzers(language, analyzer, form, lemma):
    assert morphology_for(language, analyzer).readings(form)[0].lemma == lemma


def test_spacy_or_how_to_get_it():
    try:
        readings = morphology_for("fi", "spacy").readings("kirjastoissa")
    except Exception as error:
        assert "pip install" in str(error) or "spacy download" in str(error)
    else:
        assert readings[0].lemma == "kirjasto"


@pytest.mark.parametrize(
    ("language", "analyzer"),
    [("xx", "snowball"), ("xx", "simplemma"), ("sv", "voikko"), ("fi", "fdg")],
)
def test_an_analyzer_that_cannot_serve_says_so(language, analyzer):
    with pytest.raises(InputError):
        morphology_for(language, analyzer)


def test_languages_are_parsed_and_detected():
    assert parse_languages("DE, en-GB") == ("de", "en")
    assert detect("Einführung in die Geschichte der Physik", ("de", "en")) == 0
    assert detect("An introduction to the history of physics", ("de", "en")) == 1
    with pytest.raises(InputError, match="not a language code"):
        parse_languages("finnish")
