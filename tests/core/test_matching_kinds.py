"""Labels in ordinary text of many languages: what must be found, and what must not."""

import pytest

from asiasana import Document, Vocabulary
from asiasana.signals.batch import Reader
from asiasana.signals.matching import MatchKind
from asiasana.signals.pairs import concepts_of

# A language, a text and labels: "+" is found as words of its own, "~" only loosely, "-" not at all.
CASES = {
    "compounds": [
        ("fi", "Koulukoira ja autokauppa", "-autokoulut|+koulukoirat|~autot"),
        ("fi", "kirjakauppa", "-kauppakirjat|+kirjakaupat"),
        ("fi", "kirjojen kauppa", "-kauppakirjat|+kirjakaupat"),
        ("fi", "autot ja koulut", "-autokoulut"),
        ("fi", "autokaupan koulu", "-autokoulut"),
        ("fi", "Arvonlisäverotuksen muutokset", "-lisäarvo|~arvonlisävero"),
        ("fi", "havumetsien hoitosuunnitelma", "+metsänhoito"),
        ("fi", "metsien kestävä hoito", "~metsänhoito"),
        ("fi", "lapsikuoro ja oikeustiede", "-lapsen oikeudet"),
        ("sv", "skolhund och bilhandel", "-bilskolor|~hundar"),
        ("sv", "vård av skogen", "+skogsvård|+skogar|+vård"),
        ("sv", "vård och skog", "-skogsvård|+skogar|+vård"),
        ("sv", "i skolbiblioteken", "~skolor|~bibliotek"),
        ("de", "Hausboot und Autodach", "-Bootshaus|-Hausdach|~Haus|~Boot|~Dach"),
    ],
    "suspended hyphens": [
        ("de", "Umwelt- und Klimaschutz", "+Umweltschutz|+Klimaschutz|-Umweltpolitik"),
        ("de", "Natur-, Umwelt- bzw. Klimaschutzes", "+Naturschutz|+Umweltschutz"),
        ("de", "Klimaschutz und -politik", "+Klimapolitik"),
        ("sv", "barn- och ungdomslitteraturen", "+barnlitteratur"),
        ("nl", "land- en tuinbouw", "+landbouw"),
        ("en", "pre- and postnatal care", "~prenatal care"),
        ("fi", "sosiaali-, terveys- ja kirjastopalveluja", "+sosiaalipalvelut|+terveyspalvelut"),
        ("fi", "kirjastopalvelut ja -autot", "+kirjastoautot|-palveluautot"),
    ],
    "abbreviations": [
        ("en", "The port of St. Petersburg grew.", "+St. Petersburg|+St Petersburg"),
        ("en", "We saw St Louis and Mt.\nEverest.", "+St. Louis|+Mt. Everest"),
        ("en", "The U.S. Army found E. coli.", "+U.S. Army|+E. coli"),
        ("de", "Er lebt in St. Gallen bei Prof. Unrat.", "+St. Gallen|+Prof. Unrat"),
        ("ru", "Памятник А. С. Пушкину", "+А. С. Пушкин"),
        ("en", "It was new. York was old.", "-New York"),
        ("en", "He lives on Main St. In Petersburg it rains.", "-St. Petersburg"),
    ],
    "wrapped lines": [
        (
            "en",
            "states of the European\nUnion and of New\r\nZealand",
            "+European Union|+New Zealand",
        ),
        ("de", "Wir schreiben über die künstliche\nIntelligenz", "+künstliche Intelligenz"),
        ("fi", "Matkustimme viime kesänä Uuteen\nKaledoniaan", "+Uusi Kaledonia"),
        ("en", "most of the patients had type\n2 diabetes", "+type 2 diabetes"),
        ("en", "Air\nWater\nPollution", "-water pollution"),
        ("en", "states that are European\n\nUnion dues", "-European Union"),
        ("en", "all of the states are European.\nUnion dues", "-European Union"),
    ],
    "accents and marks": [
        ("en", "Many report deja vu in cafes.", "+déjà vu|+cafés"),
        ("en", "a naïve art", "+naive art"),
        ("fr", "ECOLES et education", "+école|+éducation"),
        ("es", "La educacion de un ano", "+educación|-años"),
        ("pl", "Lodz i Krakow", "+Łódź|+Kraków"),
        ("el", "ΙΣΤΟΡΙΑ", "+ιστορία"),
        ("fi", "Saari ja valitys", "-sääri|-välitys"),
        ("ru", "Дети пьют молоко́ у е́лки", "+молоко|+ёлка"),
        ("uk", "вода́ і мо́ва", "+вода|+мова"),
        ("he", "שָׁלוֹם", "+שלום"),
        ("ar", "مَكْتَبَة", "+مكتبة"),
        ("tr", "İklim ve IŞIK İstanbul'da", "+iklim|+ışık|+İstanbul"),
        ("az", "İqlim", "+iqlim"),
    ],
    "elision": [
        ("ca", "L'aigua i l’energia d'una col·lecció", "+aigua|+energia|+col·lecció"),
        ("fr", "L'eau jusqu’à l'Europe", "+eau|+Europe"),
        ("it", "la storia dell'arte e un'isola", "+arte|+isola|+storia dell'arte"),
        ("en", "O'Brien's dog", "-Brien|+O'Brien"),
    ],
    "function words": [
        ("en", "Who said it? It can rain.", "-WHO|-IT|-cans"),
        ("en", "The WHO said that IT helps.", "+WHO|+IT"),
        ("en", "WHO SAID THAT IT HELPS", "-WHO|-IT"),
        ("en", "It services cars.", "-IT services"),
        ("de", "Mit dem Rad. Das MIT forscht.", "+MIT|-DAS"),
        ("sv", "En bok om sex", "-en|+sex|+böcker"),
        ("fi", "Esimerkiksi kissa", "-esimerkit"),
        ("fi", "Hyvä esimerkki", "+esimerkit"),
    ],
    "letters and numbers": [
        ("en", "Hepatitis B is a viral infection.", "-hepatitis A|+hepatitis B"),
        ("en", "Is hepatitis a disease? A vitamin helps.", "-hepatitis A|-vitamin A"),
        ("en", "Vitamin A deficiency", "+vitamin A|+vitamin A deficiency|-vitamin D deficiency"),
        ("en", "vitamins A, C and E", "+vitamin A|~vitamin C|~vitamin E"),
        ("en", "After World War II I left.", "+World War II|-World War I"),
        ("en", "type 2 diabetes for 1 year", "+Diabetes, Type 2|-Diabetes, Type 1"),
        ("en", "stage 1 of 3, type 2, 1 patient", "+stage 1|-stage 3|-type 1"),
        ("en", "Web 2.0 has 3 parts", "+Web 2.0|-Web 3.0"),
        ("fi", "Tyypin 2 diabetesta seurattiin 1 vuosi", "+tyypin 2 diabetes|-tyypin 1 diabetes"),
        ("en", "the War of 1812, not the war in 3 parts", "+War of 1812|-War of 3 Kings"),
        ("sv", "Vitamin C i maten", "+vitamin C|-vitamin I"),
    ],
    "symbols": [
        ("fi", "Ohjelmoin C++:lla", "+C++|-C#|-C"),
        ("en", "c# and F♯, not C/C++17", "+C#|+F#|+C"),
        ("fi", "C#-kieli ja Erasmus+", "~C#|-C++|+Erasmus+|+Erasmus"),
        ("en", "cats+dogs", "+cats|+dogs"),
    ],
    "qualifiers": [
        ("de", "Der Jaguar und die Bank", "+Jaguar <Tier>|+Bank [Möbel]|+Bank<Geld>"),
        ("ja", "これは水星です", "+水星（惑星）"),
    ],
    "unspaced scripts": [
        ("zh", "我每天在图书馆学习。用iPhone手机", "+图书馆|-图书馆学会|-书图|+iPhone|+手机"),
        ("zh", "看地图。书馆，人人爱", "-图书馆|-馆人|+人人"),
        ("ja", "私は図書館でコンピューターを使う", "+図書館|+コンピューター"),
        ("th", "ฉันไปห้องสมุดทุกวัน", "+ห้องสมุด|-ห้องน้ำ"),
        ("ko", "도서관에서 공부한다", "+도서관"),
    ],
    "stems that collide": [
        ("en", "Fish of the Pacific", "-pacifism"),
        ("en", "in developing countries", "+developing countries|-developed countries"),
        ("en", "The universities' children", "+university|-universe|+child"),
        ("en", "rivers are polluted", "~pollution"),
        ("sv", "Vi ska underrätta honom", "~underrätter"),
    ],
    "parts of names": [
        ("fi", "Veli-lehti", "-veljet|~lehdet"),
        ("fi", "Suomi-kuva ja Kuorma-auto", "~Suomi|~kuormat"),
        ("fi", "Vanhan testamentin profetiat", "-vanhemmat"),
        ("fi", "lasten vanhemmille", "+vanhemmat"),
    ],
    "no stemmer": [
        ("se", "Mun logan girjjiid", "+girji"),
        ("smn", "Mun lam kirjerááijust", "~kirjerááju"),
    ],
}


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        pytest.param(*case, id=f"{kind} {number}")
        for kind, cases in CASES.items()
        for number, case in enumerate(cases, 1)
    ],
)
def test_labels_in_ordinary_text(tmp_path, language, text, expected):
    labels = [label[1:] for label in expected.split("|")]
    path = tmp_path / "vocabulary.tsv"
    path.write_text("".join(f"<urn:x:{n}>\t{text}\n" for n, text in enumerate(labels)), "utf-8")
    reader = Reader.of(Vocabulary.load(path), language)
    matches = reader.read([Document(text)]).matches
    signs = dict.fromkeys(labels, "-")
    for concept, how in zip(concepts_of(matches.keys).tolist(), matches.how.tolist(), strict=True):
        label = reader.vocabulary.label(concept)
        signs[label] = "+" if how <= MatchKind.REGROUPED or signs[label] == "+" else "~"
    assert "|".join(sign + label for label, sign in signs.items()) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("arvonlisäveron", [1]), ("arvonlisäverotuksen", [1]), ("arvonlisälaskelma", [0])],
)
def test_a_synonym_that_only_begins_a_longer_label_is_no_mention(tmp_path, text, expected):
    path = tmp_path / "vocabulary.csv"
    path.write_text("uri,label,alt_label\nurn:a,lisäarvo,arvonlisä\nurn:b,arvonlisävero,", "utf-8")
    matches = Reader.of(Vocabulary.load(path), "fi").read([Document(text)]).matches
    assert concepts_of(matches.keys).tolist() == expected
