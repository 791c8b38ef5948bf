import math

import pytest

from asiasana import Document, Vocabulary
from asiasana.signals.batch import Reader
from asiasana.signals.lexical import describe_mentions
from asiasana.signals.matching import MatchKind
from asiasana.signals.pairs import concepts_of

LABELS = {
    "fi": [
        *("metsänhoito", "tekijänoikeus", "lait", "Euroopan unioni", "Lahti", "lahdet", "Helsinki"),
        *("sosiaalipalvelut", "terveyspalvelut", "joukkueet (urheilu)", "joukkueet (armeija)"),
        *(
            "kirjoittaminen",
            "kissat",
            "saatavat",
            "alukset",
            "alustat",
            "EU",
            "kuorma-autot",
        ),
    ],
    "en": ["keyphrase extraction", "fire", "water"],
    "de": ["Boden", "Versiegelung", "Bodenversiegelung"],
}


@pytest.fixture(scope="module")
def observers(tmp_path_factory):
    found = {}
    for language, labels in LABELS.items():
        path = tmp_path_factory.mktemp("labels") / "vocabulary.tsv"
        path.write_text("".join(f"<urn:x:{n}>\t{text}\n" for n, text in enumerate(labels)), "utf-8")
        found[language] = Reader.of(Vocabulary.load(path), language)
    return found


def matched(observer, text):
    matches = observer.read([Document(text)]).matches
    pairs = zip(concepts_of(matches.keys).tolist(), matches.how.tolist(), strict=True)
    return {observer.vocabulary.label(concept): MatchKind(how) for concept, how in pairs}


@pytest.mark.parametrize(
    ("language", "text", "label", "how"),
    [
        ("fi", "kissat", "kissat", MatchKind.VERBATIM),
        ("fi", "KISSOILLE", "kissat", MatchKind.INFLECTED),
        ("fi", "alusta", "alukset", MatchKind.OTHER_READING),
        ("fi", "metsien hoito", "metsänhoito", MatchKind.REGROUPED),
        ("fi", "sosiaali- ja terveyspalvelut", "sosiaalipalvelut", MatchKind.REGROUPED),
        ("fi", "tekijänoikeuslaissa", "tekijänoikeus", MatchKind.COMPOUND_MODIFIER),
        ("fi", "tekijänoikeuslaissa", "lait", MatchKind.COMPOUND_HEAD),
        ("fi", "Euroopan unionissa", "Euroopan unioni", MatchKind.INFLECTED),
        ("fi", "Euroopan laaja unioni", "Euroopan unioni", MatchKind.SCATTERED),
        ("fi", "liittyi EU:hun", "EU", MatchKind.INFLECTED),
        ("fi", "hän kirjoittaa", "kirjoittaminen", MatchKind.DERIVED),
        ("fi", "kuorma-\nautoja", "kuorma-autot", MatchKind.INFLECTED),
        ("fi", "hän saisi", "saatavat", MatchKind.DERIVED),
        ("fi", "asun helsingissä", "Helsinki", MatchKind.INFLECTED),
        ("fi", "asun Lahdessa", "Lahti", MatchKind.INFLECTED),
        ("en", "the extraction of keyphrases", "keyphrase extraction", MatchKind.INFLECTED),
        ("en", "forest fires", "fire", MatchKind.INFLECTED),
        ("de", "die Versiegelung von Boden", "Bodenversiegelung", MatchKind.REGROUPED),
        ("de", "Flächenversiegelung", "Versiegelung", MatchKind.GUESSED_HEAD),
    ],
)
def test_how_a_label_matches(observers, language, text, label, how):
    assert matched(observers[language], text)[label] == how


def test_a_lower_case_common_word_is_no_place(observers):
    assert set(matched(observers["fi"], "uimme matalassa lahdessa")) == {"lahdet"}


@pytest.mark.parametrize("text", ["Kävin Euroopassa. Unioni kasvaa.", "http://example.org/kissat"])
def test_nothing_matches_across_sentences_or_in_addresses(observers, text):
    assert matched(observers["fi"], text) == {}


def test_a_nearer_word_in_the_next_sentence_hides_no_match(observers):
    for text in "Euroopan laaja unioni. Euroopan maat", "Vahva unioni. Euroopan laaja unioni":
        assert matched(observers["fi"], text)["Euroopan unioni"] == MatchKind.SCATTERED


def features(observer, text):
    table = describe_mentions(observer.read([Document(text)]))
    labels = map(observer.vocabulary.label, concepts_of(table.keys).tolist())
    columns = (dict(zip(table.names, column, strict=True)) for column in table.values.T.tolist())
    return dict(zip(labels, columns, strict=True))


def test_homonyms_all_match_and_the_qualifier_tells_them_apart(observers):
    found = features(observers["fi"], "Joukkue voitti. Urheilu on hauskaa.")
    assert found["joukkueet (urheilu)"]["qualifier"] == 1
    assert found["joukkueet (armeija)"]["qualifier"] == -1
    assert found["joukkueet (armeija)"]["senses"] == 2


def test_features_of_a_text_counted_on_paper(observers):
    text = "Pihalla kissat nukkuvat\nAurinko paistaa ja lämmittää nyt kissaa mukavasti"
    cats = features(observers["fi"], text)["kissat"]
    expected = {"count": 2, "tf": 0.2, "first": 0.1, "last": 0.8, "spread": 0.7, "length": 1}
    expected |= {"title": 1, "verbatim": 1, "early": math.exp(-1 / 60) + math.exp(-8 / 60)}
    assert {name: cats[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(("pages", "in_title"), [(1, 0), (8, 1)])
def test_a_long_report_has_its_title_on_the_cover_page(observers, pages, in_title):
    text = "ISSN 1234-5678\n\nKissat Suomessa\n\n" + "Aurinko paistaa taas. " * 100 * pages
    assert features(observers["fi"], text)["kissat"]["title"] == in_title


def test_a_word_that_thousands_of_labels_share_starts_no_comparisons(tmp_path):
    path = tmp_path / "vocabulary.tsv"
    path.write_text("".join(f"<urn:x:{n}>\thistory of place{n}\n" for n in range(3000)))
    observer = Reader.of(Vocabulary.load(path), "en")
    filed = observer.patterns["anchored"]
    assert (filed[1:] - filed[:-1]).max() == 2  # its lemmas and its stems
    assert set(matched(observer, "history " * 500 + "of place77")) == {"history of place77"}
