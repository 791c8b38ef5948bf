import shutil
import subprocess

import pytest

from asiasana import Document, Subject, Suggestion, annotate, export, read_corpus

YSO, YKL = "http://www.yso.fi/onto/yso/p", "http://urn.fi/URN:NBN:fi:au:ykl:"
SLM, OWN = "http://urn.fi/URN:NBN:fi:au:slm:s518", "https://example.org/own"
AI = " $7 (dpenmw)AI"
DOGS, HUNDAR = f"650  7 $a koirat $2 yso/fin $0 {YSO}1", f"650  7 $a hundar $2 yso/swe $0 {YSO}1"
REMOTE = f"650  7 $a etätyö $2 yso/fin $0 {YSO}4"


@pytest.fixture
def enrich(catalogue, dump, indexer, tmp_path):
    """The fields after these concepts are suggested. Doing it again must change nothing."""

    def call(lines, *uris, **settings):
        suggestions = [Suggestion(uri, "?", None, 0.5) for uri in uris]
        source, outputs = catalogue(lines), [tmp_path / "once.mrc", tmp_path / "twice.xml"]
        for output in outputs:
            results = [(document, suggestions) for document in read_corpus(source)]
            export.write(results, source := output, indexer=indexer, **settings)
        assert dump(outputs[0]) == dump(outputs[1])
        return dump(outputs[0])

    return call


@pytest.mark.parametrize(
    "other",
    [
        "600 04 $a Koirat",
        "650  7 $a koirat $2 ysa",
        "650  4 $a koirat",
        "650  7 $a koirat $2 juho $0 http://www.yso.fi/onto/juho/p1",
        HUNDAR,
        "650  7 $a hundar $2 yso/swe",
        "653    $a koirat",
    ],
)
def test_the_same_word_elsewhere_suppresses_nothing(enrich, other):
    assert sorted(enrich([other], f"{YSO}1")) == sorted([other, DOGS + AI])


@pytest.mark.parametrize(
    "same",
    [
        DOGS,
        DOGS.replace("http:", "https:"),
        DOGS.replace("koirat", "koira"),
        "650  7 $a Koirat. $2 yso/fin",
        f"650  4 $a koirat $0 (uri){YSO}1",
    ],
)
def test_the_same_concept_does(enrich, same):
    assert enrich([same], f"{YSO}1") == [same]


@pytest.mark.parametrize(
    ("uri", "settings", "lines"),
    [
        (f"{YSO}1", {"language": "fi,sv"}, [DOGS, HUNDAR]),
        (f"{YSO}3", {"language": "fi,sv"}, [f"650  7 $a sisu $2 yso/fin $0 {YSO}3"]),
        (f"{YSO}3", {"language": "sv"}, [f"650  7 $a sisu $2 yso/fin $0 {YSO}3"]),
        (f"{YSO}94426", {}, [f"651  7 $a Suomi $2 yso/fin $0 {YSO}94426"]),
        (f"{YSO}99999", {}, [f"648  7 $a 1900-luku $2 yso/fin $0 {YSO}99999"]),
        (SLM, {"language": "en"}, [f"655  7 $a romaanit $2 slm/fin $0 {SLM}"]),
        (f"{YKL}54", {"language": "fi,sv"}, [f"084    $a 54 $2 ykl $0 {YKL}54"]),
        (f"{YKL}f4", {}, [f"084 9  $a Jännitys $2 ykl $0 {YKL}f4"]),
        (u := "http://udcdata.info/027829", {}, [f"080    $a 54 $0 {u}"]),
        (u := "http://dewey.info/class/636.7/", {}, [f"082 04 $a 636.7 $0 {u}"]),
        (
            u := "http://zbw.eu/stw/descriptor/1-1",
            {"language": "en"},
            [f"650  7 $a Tax $2 stw $0 {u}"],
        ),
        (OWN, {}, [f"650  4 $a oma $0 {OWN}"]),
        (OWN, {"marc_source": "x/fin", "language": "sv"}, [f"650  7 $a egen $2 x/swe $0 {OWN}"]),
        (f"{YSO}1", {"marc_source": "x"}, [DOGS]),
    ],
)
def test_each_kind_goes_to_its_field_with_a_valid_code(enrich, uri, settings, lines):
    assert enrich([], uri, **settings) == [line + AI for line in lines]


def test_a_class_that_is_there_is_told_from_another_schemes(enrich):
    assert enrich(["080    $a 54"], "http://udcdata.info/027829", f"{YKL}54") == [
        "080    $a 54",
        f"084    $a 54 $2 ykl $0 {YKL}54{AI}",
    ]


def test_a_retired_concept_is_replaced_in_its_own_language(enrich):
    old = [
        f"650  7 $8 1\\u $a kaukotyö $2 yso/fin $0 {YSO}5 $9 OMA<KEEP>",
        f"650  7 $a telearbete $2 yso/swe $0 {YSO}5",
    ]
    assert enrich(old, f"{YSO}4") == [
        f"650  7 $8 1\\u $a etätyö $2 yso/fin $0 {YSO}4 $9 OMA<KEEP>",
        f"650  7 $a distansarbete $2 yso/swe $0 {YSO}4",
    ]


def test_a_persons_retired_field_outranks_a_machines_successor(enrich):
    guessed = [REMOTE.replace("$a", "$8 1\\p $a") + AI, "883 0  $8 1\\p $a kone"]
    assert enrich([f"650  7 $a kaukotyö $2 yso/fin $0 {YSO}5", *guessed]) == [REMOTE]


def test_a_split_concept_gives_way_only_to_a_successor_that_was_suggested(enrich):
    old = f"650  7 $a lemmikit $2 yso/fin $0 {YSO}6"
    assert enrich([old], f"{YSO}1") == [DOGS]
    assert enrich([old]) == [old]


BOOK = Document(
    "The cats\n\nKissat.",
    "https://example.org/1",
    (Subject(None, "Koirat"), Subject(f"{YSO}5"), Subject("urn:x:1"), Subject(None, "hauska")),
    {
        "title": "The cats",
        "abstract": "Kissat.",
        "tekijä": "Kivi, Aleksis; Canth, Minna",
        "kieli": "en_GB",
        "date.issued": "2021-05-01",
        "isbn": "978-951-0-00000-7 (nid.)",
        "muistiinpano": "salainen",
    },
)


def test_a_brief_record_says_what_the_metadata_does(indexer, dump, tmp_path):
    annotate(indexer, [BOOK], tmp_path / "out.mrc", limit=1, include=[f"{YSO}2"])
    fixed, *lines = dump(tmp_path / "out.mrc")
    assert (len(fixed[4:]), fixed[10:15], fixed[39:42]) == (40, "s2021", "eng")
    assert lines == [
        "020    $a 9789510000007",
        "041    $a eng",
        "100 1  $a Kivi, Aleksis",
        "245 14 $a The cats.",
        "264  1 $c 2021",
        "520 3  $a Kissat.",
        DOGS,
        REMOTE,
        f"650  7 $a kissat $2 yso/fin $0 {YSO}2{AI}",
        "653    $a urn:x:1",
        "653  0 $a hauska",
        "700 1  $a Canth, Minna",
        "856 40 $u https://example.org/1",
    ]
    [back] = read_corpus(tmp_path / "out.mrc")
    assert [s.uri or s.label for s in back.subjects] == [f"{YSO}1", f"{YSO}4", "urn:x:1", "hauska"]


def test_brief_records_pass_marclint(indexer, tmp_path):
    if not shutil.which("marclint"):
        pytest.skip("needs marclint")
    documents = [BOOK, Document("Koirat Suomessa", "a.txt"), Document("", "empty")]
    annotate(indexer, documents, tmp_path / "out.mrc", limit=3, marc_883=True)
    report = subprocess.run(["marclint", tmp_path / "out.mrc"], capture_output=True, text=True)
    # Its tables are older than the provenance subfield $7.
    complaints = [s for s in report.stdout.splitlines() if s[3:4] == ":" and "_7" not in s]
    assert (complaints, report.stdout.split()[-3]) == ([], "3")


def test_a_catalogue_keeps_its_language_whatever_the_texts_are_in(
    indexer, catalogue, dump, caplog, monkeypatch
):
    monkeypatch.setattr("asiasana.suggesting._BATCH_CHARACTERS", 1)
    titles = [
        "Hundar är trogna vänner som behöver motion varje dag",
        "Les chiens sont des animaux de compagnie très répandus",
        "Dogs are faithful friends that need exercise every day",
    ]
    records = catalogue(*([f"245 00 $a {title}"] for title in titles))
    output = records.with_name("out.mrc")
    assert annotate(indexer, records, output, limit=1, jobs=2) == (3, 0, 0)
    dogs = "650  7 $a koirat $2 yso/fin $0 http://www.yso.fi/onto/yso/p1 $7 (dpenmw)AI"
    swedish, french, english = (f"245 00 $a {title}" for title in titles)
    assert dump(output) == [swedish, dogs, french, english, dogs]
    assert caplog.text.count("2: no subjects: the text seems to be in 'fr'") == 1
