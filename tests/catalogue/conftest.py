import shutil
import subprocess

import pytest

from asiasana import Indexer

VOCABULARY = """
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix dct: <http://purl.org/dc/terms/> .
@prefix yso: <http://www.yso.fi/onto/yso/> .
@prefix ykl: <http://urn.fi/URN:NBN:fi:au:ykl:> .
yso:p1 a skos:Concept; skos:prefLabel "koirat"@fi, "hundar"@sv, "dogs"@en .
yso:p2 a skos:Concept; skos:prefLabel "kissat"@fi, "katter"@sv, "cats"@en .
yso:p3 a skos:Concept; skos:prefLabel "sisu"@fi .
yso:p4 a skos:Concept; skos:prefLabel "etätyö"@fi, "distansarbete"@sv .
yso:p5 a skos:Concept; skos:prefLabel "kaukotyö"@fi; owl:deprecated true; dct:isReplacedBy yso:p4 .
yso:p6 a skos:Concept; skos:prefLabel "lemmikit"@fi; owl:deprecated true;
    dct:isReplacedBy yso:p1, yso:p2 .
yso:p94426 a skos:Concept; skos:inScheme yso:places; skos:prefLabel "Suomi"@fi, "Finland"@sv .
yso:p99999 a skos:Concept; skos:inScheme yso:aika; skos:prefLabel "1900-luku"@fi .
<http://urn.fi/URN:NBN:fi:au:slm:s518> a skos:Concept;
    skos:prefLabel "romaanit"@fi, "romaner"@sv, "novels"@en .
ykl:54 a skos:Concept; skos:notation "54"; skos:prefLabel "Kemia"@fi, "Kemi"@sv .
ykl:f4 a skos:Concept; skos:prefLabel "Jännitys"@fi, "Spänning"@sv .
<http://udcdata.info/027829> a skos:Concept; skos:notation "54"; skos:prefLabel "Kidetiede"@fi .
<http://dewey.info/class/636.7/> a skos:Concept; skos:notation "636.7"; skos:prefLabel "Hurtat"@fi .
<http://zbw.eu/stw/descriptor/1-1> a skos:Concept; skos:prefLabel "Steuer"@de, "Tax"@en .
<https://d-nb.info/gnd/4026181-5> a skos:Concept; skos:prefLabel "Hund"@de .
<https://example.org/own> a skos:Concept; skos:prefLabel "oma"@fi, "egen"@sv .
"""


@pytest.fixture(scope="session")
def indexer(own_cache, tmp_path_factory):
    path = tmp_path_factory.mktemp("catalogue") / "vocabulary.ttl"
    path.write_text(VOCABULARY, "utf-8")
    return Indexer.untrained(path)


@pytest.fixture(scope="session")
def yaz():
    """Index Data's MARC tool, which shares no code with ours or with pymarc."""
    if not shutil.which("yaz-marcdump"):
        pytest.skip("needs yaz-marcdump")

    def call(*arguments):
        done = subprocess.run(["yaz-marcdump", *arguments], capture_output=True, check=True)
        assert not done.stderr
        return done.stdout

    return call


@pytest.fixture
def catalogue(yaz, tmp_path):
    """Write records that are given as lines, such as '650  7 $a koirat'."""

    def write(*records, convert=()):
        head = ["00000nam a2200000 i 4500", "001 {}"]
        text = "".join(
            "\n".join([*head, *lines, "", ""]).format(number)
            for number, lines in enumerate(records, 1)
        )
        (tmp_path / "in.line").write_text(text, "utf-8")
        data = yaz("-i", "line", "-o", "marc", *convert, tmp_path / "in.line")
        (tmp_path / "in.mrc").write_bytes(data)
        return tmp_path / "in.mrc"

    return write


@pytest.fixture
def dump(yaz):
    """A file's fields as lines, less the leader and the id. A complaint of YAZ's would be one."""

    def lines(path):
        text = yaz("-i", "marcxml" if path.suffix == ".xml" else "marc", path).decode()
        return [line for line in text.splitlines() if line[3:4] == " " and line[:3] != "001"]

    return lines
