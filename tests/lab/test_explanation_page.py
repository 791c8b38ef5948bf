import json
import re

import lxml.html
import pytest

from asiasana import Document
from asiasana.explain import explain
from asiasana.explain.page import write_page

BOOK = {"title": "Koirien koulutus ja hoito", "text": "Kirjassa on 200 sivua ja värikuvia."}


def strengths(page):
    marks = page.xpath("//div[@class='text']/mark")
    return {mark.text: float(mark.get("style").split()[-1]) for mark in marks}


def test_the_title_is_shown_and_outweighs_a_stray_word(run, example_model, tmp_path):
    (tmp_path / "book.json").write_text(json.dumps(BOOK | {"document_id": "b7"}))
    arguments = "--model", example_model, "--concept", "koirat", "--report", tmp_path / "why.html"
    printed = run("explain", tmp_path / "book.json", *arguments).stdout
    page = lxml.html.parse(tmp_path / "why.html")
    shown = page.xpath("//div[@class='text']")[0].text_content()
    assert shown.split() == [*BOOK["title"].split(), *BOOK["text"].split()]
    assert BOOK["title"] in printed
    painted = strengths(page)
    assert painted["Koirien"] == 1
    assert all(painted.get(word, 0) < 0.4 for word in BOOK["text"].split())
    assert re.search(r"book.json: b7 · Malli: .*example · .*\d{4}-", page.getroot().text_content())


@pytest.mark.parametrize("method", ["instant", "occlusion"])
def test_fields_keep_their_places_around_the_text(example_indexer, method):
    document = Document("Koira.", metadata={"title": "Hauva", "abstract": "Koirat haukkuvat."})
    pieces = explain(example_indexer, document, "koirat", method=method).pieces()
    assert "".join(text for text, _ in pieces) == "Hauva\n\nKoira.\n\nKoirat haukkuvat."
    assert {text for text, heat in pieces if heat} <= {"Hauva", "Koira", "Koirat", "haukkuvat"}


def test_a_faint_word_is_faint_though_it_is_the_weightiest(example_indexer):
    e = explain(example_indexer, "Koira.", "koirat")
    e.heat[:] = [span._replace(weight=0.035) for span in e.heat]
    assert [heat for _, heat in e.pieces()] == pytest.approx([0.07, 0])


def test_a_long_text_comes_after_the_reasons_as_passages(example_indexer, tmp_path):
    filler = "Sitten oli taas aivan tavallista. " * 3000
    e = explain(example_indexer, f"{filler}Koira haukkui pihalla. {filler}", "koirat", wording="en")
    write_page([e], tmp_path / "why.html")
    page = lxml.html.parse(tmp_path / "why.html")
    assert page.xpath("//h2/text()")[-2:] == [
        "What the score is made of",
        "Each word's part in the score",
    ]
    quotes = [quote.text_content() for quote in page.xpath("//blockquote")]
    assert any("tavallista. Koira haukkui pihalla. Sitten" in quote for quote in quotes)
    assert sum(map(len, quotes)) < 3000
    assert set(" ".join(quotes).split()) <= {"…", *e.text.split()}
    assert page.xpath("//details[not(@open)]/div[@class='text']")[0].text_content() == e.text


def test_a_score_just_under_the_threshold_is_told_apart_from_it(example_indexer):
    text = "Kissa nukkui, ja koira haukkui pihalla."
    score = explain(example_indexer, text, "koirat").score
    e = explain(example_indexer, text, "koirat", threshold=score + 2e-4, wording="en")
    shown, threshold = map(float, re.findall(r"\d\.\d+", e.summary[0]))
    assert e.status == "below_threshold" and shown < threshold
