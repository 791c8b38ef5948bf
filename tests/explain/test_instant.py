import json
import math
import re
import tomllib
from pathlib import Path
from string import Formatter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from asiasana import Document, Indexer, read_corpus
from asiasana.errors import InputError
from asiasana.explain import LANGUAGES, explain, wording
from asiasana.ranking.registry import STAGES
from asiasana.signals.matching import MatchKind
from asiasana.signals.registry import known_signals
from asiasana.training import folds

EX = "https://example.org/asiasana/"
DOGS = EX + "dogs"
TEXT = "Koiran ulkoilutus\n🐕 Hauvat ovat lemmikkieläimiä, ja metsästyskoira tarvitsee liikuntaa."


@pytest.fixture(scope="module")
def titled_indexer(planted_corpus, example_vocabulary):
    """Trained as on a large corpus of long texts, whose titles are scored apart too."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(folds, "LARGE", 0)
        patch.setattr(folds, "LONGEST_TITLE", 0)
        indexer = Indexer.train(read_corpus(planted_corpus), example_vocabulary, jobs=1)
    assert "title_embedding" in indexer.info["signals"]
    return indexer


@pytest.fixture(
    scope="module", params=["auto", "maui", "kea++", "untrained", "background", "titles"]
)
def indexer(request, example_indexer, example_documents, example_vocabulary):
    if request.param == "titles":
        return request.getfixturevalue("titled_indexer")
    if request.param == "auto":
        return example_indexer
    if request.param == "untrained":
        return Indexer.untrained(example_vocabulary)
    if request.param == "background":
        own, wider = example_documents[30:], example_documents[:30]
        return Indexer.train(own, example_vocabulary, background=wider, jobs=1)
    return Indexer.train(example_documents, example_vocabulary, method=request.param, jobs=1)


def test_contributions_sum_to_the_score_that_suggest_gives(indexer, example_documents):
    # All candidates of a long text, so some are screened out before the second forest.
    text = " ".join(document.text for document in example_documents[:5])
    slope, shift = indexer.info["calibration"].values()
    for rank, suggestion in enumerate(indexer.suggest(text, threshold=0), 1):
        e = explain(indexer, text, suggestion.uri)
        assert (e.score, e.rank) == (suggestion.score, rank)
        total = e.baseline + sum(f.contribution for factor in e.factors for f in factor.features)
        assert total == pytest.approx(e.raw)
        assert e.baseline + sum(factor.contribution for factor in e.factors) == pytest.approx(total)
        if not suggestion.mentions:
            described = {f.description for f in e.factors if f.name == "mentions"}
            assert described <= {"teksti ei mainitse sitä"}
        if e.scale == "probability":
            total = math.log(max(total, 1e-6) / max(1 - total, 1e-6))
        assert 1 / (1 + math.exp(-slope * total - shift)) == pytest.approx(e.score, abs=1e-4)


def test_every_feature_signal_and_stage_is_worded_in_each_language():
    features = [f for kind, origin in known_signals().values() for f in kind.features_of(origin)]
    features += [feature for kind in STAGES for feature in kind.declared]
    groups = {feature.group for feature in features} | {
        s.group for s in STAGES if "group" in vars(s)
    }
    worded = []
    for words in map(wording.Wording, LANGUAGES):
        described = [words.feature(feature) for feature in features]
        described += [words.say(how.name.lower()) + "." for how in MatchKind]
        assert len(set(described)) == len(described)
        sides = {side for g in groups for side in (g.helps, g.hinders, g.absent, g.title) if side}
        worded.append({*described, *map(words.phrase, sides)})
    assert not worded[0] & worded[2] and not worded[1] & worded[2]


def test_all_languages_have_every_phrase_with_the_same_fields():
    def pairs(table):
        for value in table.values():
            yield from pairs(value) if isinstance(value, dict) else [value]

    phrases = tomllib.loads(Path(wording.__file__).with_suffix(".toml").read_text("utf-8"))
    for pair in pairs(phrases):
        fields = {frozenset({part[1] for part in Formatter().parse(p)} - {None}) for p in pair}
        assert len(fields) == 1, pair


def test_mentions_tell_which_label_matched_and_how(example_indexer):
    e = explain(example_indexer, TEXT, DOGS, wording="en")
    assert [(m.text, m.label, m.label_kind, m.match) for m in e.mentions] == [
        ("Koiran", "koirat", "preferred", "inflected"),
        ("Hauvat", "hauvat", "hidden", "verbatim"),
        ("metsästyskoira", "koirat", "preferred", "compound_head"),
    ]
    assert all(TEXT[m.start : m.end] == m.text for m in e.mentions)
    assert e.mentions[2].description == "preferred label “koirat”, as the end of a compound"
    assert e.summary[1] == "The text names it 3 times: “Koiran”, “Hauvat”, “metsästyskoira”."
    assert e.words[0].text in ("Koiran", "Hauvat")
    assert (EX + "pets", "broader") in [(link.uri, link.relation) for link in e.support]


def test_wording_follows_the_labels_language(example_indexer):
    finnish = explain(example_indexer, TEXT, DOGS)
    assert re.fullmatch(r"Ehdotettu: pisteet \d,\d\d, sija \d\.", finnish.summary[0])
    swedish = explain(example_indexer, TEXT, DOGS, label_language="sv")
    assert (swedish.label, swedish.language) == ("hundar", "sv")


def test_words_that_drove_a_signal_are_found_without_a_mention(planted_indexer):
    e = explain(planted_indexer, "Lattialla oli rakin lisäksi tyyny.", DOGS, wording="en")
    assert e.mentions == []
    assert e.summary[1] == "The text does not name it."
    assert e.summary[2].startswith("Pointing to it: “rakin”")
    assert e.signals
    assert {signal.words[0].text for signal in e.signals} == {"rakin"}
    assert max(e.heat, key=lambda span: span.weight)[:2] == (14, 19)


def test_no_word_of_a_training_document_is_revealed(planted_indexer):
    e = explain(planted_indexer, "Koira ja tyyny.", DOGS)
    assert not re.search("rakki|dogs\\d|qd", json.dumps(e.as_json()))
    assert {w.text for s in e.signals for w in s.words} <= {"Koira", "ja", "tyyny"}


def test_why_not(example_indexer, example_documents, example_vocabulary):
    def why(concept, indexer=example_indexer, **cut):
        return explain(indexer, TEXT, concept, wording="en", **cut)

    ranked = example_indexer.suggest(TEXT, threshold=0)
    assert why(ranked[1].uri, limit=2).status == "suggested"
    assert why(ranked[2].uri, limit=2).status == "below_limit"
    last = why(ranked[-1].uri)
    assert last.status == "below_threshold"
    assert last.factors[-1].contribution < 0
    assert f"What holds it down most is that {last.factors[-1].description}." in last.summary
    absent = why(min(set(example_indexer.vocabulary.uris) - {s.uri for s in ranked}))
    assert (absent.status, absent.rank, absent.score, absent.raw) == (
        "not_candidate",
        None,
        0,
        None,
    )
    assert absent.factors == absent.heat == []
    without = Indexer.train(
        example_documents, example_vocabulary, method="kea++", exclude=[DOGS], jobs=1
    )
    assert why(DOGS, without).status == "excluded"


def test_a_mention_in_a_title_field_has_no_place_in_the_text(example_indexer):
    document = Document("Ulos mennään aamulla.", metadata={"title": "Koiran päivä"})
    e = explain(example_indexer, document, DOGS, wording="en")
    assert e.mentions == []
    assert e.summary[1] == "The title or abstract field names it."
    assert e.words[0].text == "Koiran"
    assert all(document.text[s.start : s.end] in ("Ulos", "mennään", "aamulla") for s in e.heat)


@pytest.mark.parametrize("name", [DOGS, f" <{DOGS}>", "koirat", "KOIRA", "kesykoirat", "dogs"])
def test_a_concept_is_named_by_uri_or_label(example_indexer, name):
    assert explain(example_indexer, TEXT, name).uri == DOGS


@pytest.mark.parametrize(
    ("concept", "options", "message"),
    [
        ("kuusi", {}, r"several senses.*kuusi \(puut\)"),
        ("yksisarviset", {}, "no concept 'yksisarviset'"),
        (DOGS, {"method": "shap"}, "instant, occlusion, lime"),
        (DOGS, {"wording": "de"}, "fi, sv, en"),
        (DOGS, {"method": "lime", "samples": 10**9}, "20 to 20000"),
        (DOGS, {"method": "occlusion", "unit": "page"}, "word, window, sentence"),
    ],
)
def test_bad_arguments_name_the_remedy(example_indexer, concept, options, message):
    with pytest.raises(InputError, match=message):
        explain(example_indexer, TEXT, concept, **options)


@given(
    st.lists(
        st.sampled_from(["koira", "Kissan", "ja", " ", "\n", ". ", "-", "ä\u0308", "🐕", "_"])
    ),
    st.sampled_from(["instant", "occlusion", "lime"]),
)
def test_any_text_gives_json_and_pieces_that_spell_it(example_indexer, pieces, method):
    text = "".join(pieces)
    e = explain(example_indexer, text, DOGS, method=method, samples=20)
    assert "".join(piece for piece, _ in e.pieces()) == text
    assert json.loads(json.dumps(e.as_json(), allow_nan=False))["method"] == method


def test_the_command_prints_json_text_and_a_page(run, example_model, tmp_path):
    text = "Koira <script>alert(1)</script> \x1b[2J & hauvat"
    arguments = "explain", "--model", example_model, "--concept", "koirat", "--wording", "en"
    printed = run(*arguments, "--report", tmp_path / "why.html", input=text).stdout
    assert "The text names it 2 times: “Koira”, “hauvat”." in printed
    assert "[2J" in printed and "\x1b" not in printed
    page = html.parse(tmp_path / "why.html")
    assert not page.xpath("//script")
    [shown] = page.xpath("//div[@class='text']")
    assert shown.text_content().startswith("Koira <script>alert(1)</script>")
    assert {"Koira", "hauvat"} <= set(shown.xpath("mark[@class='for']/text()"))
    lines = run(*arguments, "--concept", "kissat", "--json", input=text).stdout.splitlines()
    assert [json.loads(line)["label"] for line in lines] == ["koirat", "kissat"]


def test_the_command_wants_one_document_and_keeps_its_input(run, planted_corpus, planted_model):
    arguments = "explain", planted_corpus, "--model", planted_model
    assert "--document ID; the first is 'dogs0'" in run(*arguments).stderr
    assert "no document cats99" in run(*arguments, "--document", "cats99").stderr
    assert json.loads(run(*arguments, "--document", "cats1", "--json").stdout)["label"] == "kissat"
    page = planted_corpus.with_name("page.html")
    page.write_text("<p>Koira</p>")
    assert "would overwrite" in run("explain", page, "--report", page).stderr
    assert page.read_text() == "<p>Koira</p>"


def test_the_title_signals_credit_words_of_the_title_alone(titled_indexer):
    e = explain(titled_indexer, "Rakki ulkona\nLattialla oli tyyny ja koira.", DOGS, wording="en")
    titled = [signal for signal in e.signals if signal.name.startswith("title_")]
    assert titled
    assert {word.text for signal in titled for word in signal.words} <= {"Rakki", "ulkona"}
    assert all(signal.description.endswith("(the title alone)") for signal in titled)
    assert "other" not in [factor.name for factor in e.factors]


def test_a_candidate_from_a_link_alone_credits_the_named_concept(tmp_path):
    path = tmp_path / "animals.csv"
    path.write_text("uri,label_fi,broader\nurn:x:1,koirat,urn:x:2\nurn:x:2,lemmikit,\n")
    indexer, text = Indexer.untrained(path), "Eilen koira haukkui."
    e = explain(indexer, text, "lemmikit", wording="en")
    assert e.summary[1:3] == [
        "The text does not name it.",
        "It became a candidate only because the text names the linked concept “koirat”.",
    ]
    assert [text[span.start : span.end] for span in e.heat] == ["koira"]
    assert not any("only because" in line for line in explain(indexer, text, wording="en").summary)
