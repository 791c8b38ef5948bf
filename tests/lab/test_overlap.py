"""Training documents do not inflate a score."""

import json
from dataclasses import replace

import numpy as np
import pytest

from asiasana import Document, Indexer, KeyphraseExtractor, compare, consistency, evaluate
from asiasana.evaluation import blind, report
from asiasana.review.learning import learn


def test_training_documents_are_left_out_and_counted(models, documents, caplog):
    retyped = [replace(d, id=f"x{d.id}", text=f" {d.text.upper()}\n") for d in documents[:20]]
    mixed = evaluate(models["maui"], [*retyped[:9], *documents[20:], *retyped[9:]], jobs=1)
    assert mixed.documents == [document.id for document in documents[20:]]
    assert mixed.metrics == evaluate(models["maui"], documents[20:], jobs=1).metrics
    assert (mixed.setup["seen_in_training"], mixed.setup["on_training_data"]) == (20, False)
    assert "Left out 20 of 71" in caplog.text
    assert "Left out: 20 documents that were used in training." in report(mixed).answer


def test_a_score_on_training_data_is_headed_so_beside_the_held_out_one(models, documents):
    # Training passes over an empty text, which must not become the whole test set.
    corpus = [*documents[:20], Document(" ", "empty", documents[0].subjects)]
    result = evaluate(models["maui"], corpus, jobs=1)
    held_out = models["maui"].info["training"]["held_out"]["f1@5"]
    assert len(result.documents) == 20 and result.setup["on_training_data"]
    text = report(result).text()
    assert text.startswith("Evaluation: score on training data\n\nEvery document here (20)")
    assert f"scored F1@5 {held_out:.3f}" in text.replace("\n", " ")


def test_reviewed_documents_count_as_seen(models, documents):
    taught = learn(models["maui"], documents[20:30])
    assert evaluate(taught, documents, jobs=1).setup["seen_in_training"] == 30


def test_a_model_that_remembers_no_texts_says_so(models, documents):
    old = Indexer(replace(models["maui"].model, texts=np.zeros(0, np.uint64)))
    assert "no record of its training texts" in " ".join(report(evaluate(old, documents)).answer)
    untrained = evaluate(Indexer.untrained(old.vocabulary), documents, jobs=1)
    assert "training texts" not in " ".join(report(untrained).answer)


def test_what_one_model_has_seen_is_left_out_for_all(models, documents, tmp_path):
    later = Indexer.train(documents[15:40], models["maui"].vocabulary, method="kea++", jobs=1)
    both, unseen = {"early": models["maui"], "later": later}, [d.id for d in documents[40:]]
    results = compare(documents, both, jobs=1).results
    assert results["early"].documents == results["later"].documents == unseen
    test = blind.create(documents, both, tmp_path, sample=100)
    assert sorted(text.document_id for text in test.texts.values()) == unseen
    test.rate("A", 1, 4)
    assert "Left out: 40 documents" in " ".join(report(blind.analyse(test)).answer)
    rows = consistency([documents], models=both).per_indexer()
    assert [row["documents"] for row in rows] == [71, 31, 31]
    assert "on training data" in report(compare(documents[:40], both, jobs=1)).title


def test_a_blind_test_of_training_documents_says_so(models, documents, tmp_path):
    test = blind.create(documents[:20], models, tmp_path, sample=2)
    test.rate("A", 1, 4)
    assert "on training data" in report(blind.analyse(test)).title


@pytest.fixture
def sourced(models, tmp_path):
    model = models["maui"].model
    sources = {"vocabularies": ["pets.ttl"], "corpora": ["2019.jsonl", "2020"], "background": []}
    Indexer(replace(model, about=model.about | {"sources": sources})).save(tmp_path / "model")
    return tmp_path / "model"


def test_info_and_reports_name_what_a_model_was_made_from(run, sourced, corpus_file):
    lines = [line.split() for line in run("info", "--model", sourced).stdout.splitlines()]
    assert lines[:2] == [["vocabularies", "pets.ttl"], ["corpora", "2019.jsonl,", "2020"]]
    printed = run("evaluate", corpus_file, "--model", sourced, "--jobs", 1).stdout
    assert "Vocabulary: pets.ttl (" in printed and "corpus 2019.jsonl, 2020" in printed


def test_figures_from_before_an_update_are_marked(run, sourced, vocabulary_file, documents):
    def told():
        training = json.loads(run("info", "--model", sourced, "--json").stdout)["training"]
        caution = report(evaluate(Indexer.load(sourced), documents[:20], jobs=1)).caution
        return [
            "before_update" in training,
            "before the update" in run("info", "--model", sourced).stdout,
            "before its vocabulary was updated" in caution[1],
        ]

    assert told() == [False] * 3
    Indexer.load(sourced).update(vocabulary_file).save(sourced)
    assert told() == [True] * 3


def test_background_and_keyphrase_training_documents_count_as_seen(models, documents):
    vocabulary = models["maui"].vocabulary
    informed = Indexer.train(documents[:20], vocabulary, background=documents[20:40], jobs=1)
    for model in informed, KeyphraseExtractor.train(documents[:40], jobs=1):
        assert evaluate(model, documents, jobs=1).setup["seen_in_training"] == 40
