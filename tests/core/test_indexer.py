import json
import pickle
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from asiasana import AsiasanaError, Document, Indexer, Subject, evaluate, read_corpus

ROOT = Path(__file__).parents[2]
VOCABULARY, CORPUS = ROOT / "vocabularies/example.ttl", ROOT / "corpora/example.jsonl"
EX = "https://example.org/asiasana/"
TEXT = "Koirien ja kissojen ruokinta\nKoira tarvitsee enemmän ruokaa kuin kissa Helsingissä."


@pytest.fixture(scope="module")
def documents():
    return list(read_corpus(CORPUS))


@pytest.fixture(scope="module")
def untrained():
    return Indexer.untrained(VOCABULARY)


def names(suggestions):
    return [suggestion.uri.removeprefix(EX) for suggestion in suggestions]


def test_subjects_come_with_their_mentions(example_indexer, untrained):
    for indexer in example_indexer, untrained:
        found = dict(zip(names(ranked := indexer.suggest(TEXT)), ranked, strict=True))
        assert found["dogs"].label == "koirat"
        assert found["dogs"].mentions == ((0, 7, "Koirien"), (29, 34, "Koira"))
        assert "cats" in found


@pytest.mark.parametrize("text", ["", " \n", "?!", "http://example.org/"])
def test_a_text_with_no_words_has_no_subjects(example_indexer, text):
    assert example_indexer.suggest(text, limit=10) == []


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        ("Tietokoneen hiiri ja näppäimistö ovat rikki.", "mice-computing", "mice-rodents"),
        ("Hiiri on pieni jyrsijä, jota kissa pyydystää.", "mice-rodents", "mice-computing"),
        (
            "Kalastaja nosti verkot järvestä ja sai kalaa.",
            "nets-fishing-gear",
            "networks-computing",
        ),
    ],
)
def test_context_chooses_among_homonyms(example_indexer, text, right, wrong):
    ranked = names(example_indexer.suggest(text, threshold=0))
    assert ranked.index(right) < ranked.index(wrong)


def test_limit_and_threshold_each_replace_the_learned_cut(example_indexer):
    everything = example_indexer.suggest(TEXT, threshold=0)
    limit, threshold = example_indexer.cut
    assert example_indexer.suggest(TEXT) == [s for s in everything[:limit] if s.score >= threshold]
    assert example_indexer.suggest(TEXT, limit=10) == everything[:10] and len(everything) > 10
    assert example_indexer.suggest(TEXT, threshold=everything[2].score) == everything[:3]


def test_concepts_are_included_and_excluded_on_request(example_indexer):
    assert names(example_indexer.suggest(TEXT, limit=1, include=EX + "places")) == ["helsinki"]
    without = names(example_indexer.suggest(TEXT, limit=9, exclude=[f"branch:{EX}mammals"]))
    assert len(without) == 9 and not {"dogs", "cats"} & set(without)


def test_labels_in_another_language(example_indexer):
    assert "hundar" in [s.label for s in example_indexer.suggest(TEXT, label_language="sv")]
    with pytest.raises(AsiasanaError, match="no labels in 'fr'"):
        example_indexer.suggest(TEXT, label_language="fr")


def test_a_title_field_is_evidence_but_has_no_offsets(example_indexer):
    document = Document("Kissa nukkuu.", metadata={"title": "Koirien koulutus"})
    found = {s.label: s.mentions for s in example_indexer.suggest(document, limit=5)}
    assert found["koirat"] == () and found["kissat"] == ((0, 5, "Kissa"),)


WORDS = [
    "koira",
    "Kissat",
    "metsien",
    "hoito",
    "Euroopan",
    "unionissa",
    "ja",
    ".",
    "\n",
    "\n\n",
    "😀",
    "EU:hun",
    "sosiaali-",
    "-",
]


@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join), max_size=5))
def test_a_batch_gives_what_each_text_gives_alone(example_indexer, texts):
    together = example_indexer.suggest_batch(texts, threshold=0, mentions=True)
    assert together == [example_indexer.suggest(text, threshold=0) for text in texts]
    for text, suggestions in zip(texts, together, strict=True):
        assert all(text[m.start : m.end] == m.text for s in suggestions for m in s.mentions)


@pytest.mark.parametrize("method", ["auto", "maui", "kea++"])
def test_training_learns_repeats_and_survives_saving(documents, method, tmp_path):
    one, other = (Indexer.train(documents[:55], VOCABULARY, method=method, jobs=n) for n in (1, 2))
    assert evaluate(one, documents[55:], jobs=1).metrics["f1@5"] > 0.4
    one.save(tmp_path / "model")
    copies = other, Indexer.load(tmp_path / "model"), pickle.loads(pickle.dumps(one))
    assert all(copy.suggest(TEXT, limit=9) == one.suggest(TEXT, limit=9) for copy in copies)


def test_the_thesis_switches(documents):
    model = Indexer.train(documents, VOCABULARY, method="maui", hierarchy=False, pruning=False)
    assert not {"depth", "height", "specificity"} & set(model.info["features"])
    used = Indexer.train(documents, VOCABULARY, method="kea++").info["features"]
    assert {"tfidf", "first"} <= set(used) <= {"tfidf", "first", "length", "degree"}


def unnamed(count):
    """Documents about dogs that never name them."""
    places = ["pihalla", "puistossa", "rannalla", "kadulla", "mökillä"]
    return [
        Document(f"Mopsi haukkuu {places[n % 5]} {n} kertaa", subjects=(Subject(EX + "dogs"),))
        for n in range(count)
    ]


def test_a_concept_is_suggested_that_the_text_never_names(documents):
    [best] = Indexer.train(documents + unnamed(12), VOCABULARY).suggest("Mopsi haukkuu", limit=1)
    assert (best.label, best.mentions) == ("koirat", ())


def test_a_background_proposes_what_the_corpus_never_saw(documents):
    indexer = Indexer.train(documents[:40], VOCABULARY, background=documents[30:] + unnamed(30))
    assert indexer.info["training"]["background_documents"] == len(documents) - 40 + 30
    candidates = indexer.trace([Document("Mopsi haukkuu")]).candidates
    best = candidates.keys[candidates.row("background_embedding").argmax()]
    assert indexer.vocabulary.label(int(best), "fi") == "koirat"


def test_concepts_excluded_in_training_stay_out(documents):
    indexer = Indexer.train(documents, VOCABULARY, method="maui", exclude=[EX + "dogs"])
    assert "dogs" not in names(indexer.suggest(TEXT, threshold=0))


def test_each_document_is_read_in_its_own_language():
    indexer = Indexer.untrained(VOCABULARY, "fi,en")
    texts = "Kirjastoissa on paljon luettavaa.", "There are many shelves in a library."
    assert [indexer.suggest(text, limit=1)[0].label for text in texts] == ["kirjastot", "libraries"]


def test_update_adopts_new_and_retired_concepts(example_indexer, tmp_path):
    changes = tmp_path / "changes.ttl"
    changes.write_text(
        f"""@prefix ex: <{EX}> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
        ex:dogs <http://www.w3.org/2002/07/owl#deprecated> true ;
            <http://purl.org/dc/terms/isReplacedBy> ex:canines .
        ex:canines a skos:Concept ; skos:prefLabel "koiraeläimet"@fi ; skos:altLabel "koirat"@fi .
        ex:alpacas a skos:Concept ; skos:prefLabel "alpakat"@fi .""",
        "utf-8",
    )
    updated = example_indexer.update([VOCABULARY, changes])
    found = names(updated.suggest(TEXT, threshold=0))
    assert "canines" in found[:3] and "cats" in found[:3] and "dogs" not in found
    assert names(updated.suggest("Alpakoiden hoito\nAlpakka on sitkeä.", limit=1)) == ["alpacas"]
    change = updated.info["updates"][0]
    assert (change["added"], change["replaced"], change["removed"]) == (2, 1, 0)


def test_a_model_holds_no_readable_word_of_its_corpus(documents, tmp_path):
    secret = [replace(d, text=d.text + " Salaisuusprojekti.") for d in documents[:20]]
    Indexer.train(secret, VOCABULARY).save(tmp_path / "model")
    assert not any(b"alaisuusproj" in path.read_bytes() for path in (tmp_path / "model").iterdir())


@pytest.mark.parametrize(
    ("documents", "options", "message"),
    [
        ([], {}, "no documents"),
        ([Document("kissa", subjects=(Subject("urn:other"),))] * 3, {}, "with this vocabulary"),
        (unnamed(5), {"language": "fr"}, "no labels in fr"),
        (unnamed(5), {"method": "svm"}, "auto, maui"),
        (unnamed(5), {"without": ["embeding"]}, "no signal or feature 'embeding'"),
        (unnamed(5), {"method": "maui"}, "could be found"),
    ],
)
def test_training_that_cannot_work_says_why(documents, options, message):
    with pytest.raises(AsiasanaError, match=message):
        Indexer.train(documents, VOCABULARY, **options)


@pytest.mark.parametrize("size", [2, 3, 5, 9])
def test_a_handful_of_documents_is_enough(documents, size):
    assert "dogs" in names(Indexer.train(documents[-size:], VOCABULARY).suggest(TEXT, limit=5))


def test_commands_train_tell_and_suggest(run, tmp_path):
    model = tmp_path / "model"
    trained = run("train", CORPUS, "--vocabulary", VOCABULARY, "--model", model, "--method", "maui")
    assert (trained.exit_code, trained.stdout) == (0, "")
    info = json.loads(run("info", "--model", model, "--json").stdout)
    assert (info["method"], info["training"]["documents"]) == ("maui", 71)
    assert run("update", "--model", model, "--vocabulary", VOCABULARY).exit_code == 0
    line = json.loads(run("suggest", "--model", model, "--json", "--limit", 5, input=TEXT).stdout)
    [cats] = [result for result in line["results"] if result["label"] == "kissat"]
    assert set(cats) == {"uri", "label", "notation", "score", "mentions"}
    assert cats["mentions"][0] == {"start": 11, "end": 19, "text": "kissojen"}


def test_suggest_alone_uses_the_example_and_says_so(run):
    result = run("suggest", input=TEXT)
    assert "koirat" in result.stdout and "--vocabulary yso" in result.stderr


def test_a_text_in_another_language_is_warned_of_once(example_model, caplog):
    indexer = Indexer.load(example_model, language="fi")
    indexer.suggest(TEXT * 5)
    assert not caplog.records
    for _ in range(2):
        indexer.suggest("The quick brown fox jumps over the lazy dog again. " * 3)
    assert caplog.text.count("does not look Finnish") == 1


def test_one_text_is_not_taken_for_a_batch_of_letters(example_indexer):
    with pytest.raises(AsiasanaError, match="call suggest"):
        example_indexer.suggest_batch(TEXT)


def test_a_background_that_adds_nothing_is_named(documents):
    with pytest.raises(AsiasanaError, match="0 of the 71 background documents"):
        Indexer.train(documents, VOCABULARY, background=documents)
