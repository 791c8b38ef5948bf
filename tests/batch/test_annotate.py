import gzip
import json
from dataclasses import replace

import pytest
from rdflib import DCTERMS, Graph, URIRef

from asiasana import Document, Indexer, Subject, annotate
from asiasana.annotation import suggest_all
from asiasana.errors import InputError, LimitError
from asiasana.export import draft
from asiasana.keyphrases.extractor import KeyphraseExtractor

TEXTS = [
    "Koira tarvitsee liikuntaa joka päivä.",
    "Kirjastosta voi lainata kirjoja ja elokuvia.",
    "",
    "Metsässä kasvaa sieniä ja marjoja. Järvellä voi kalastaa.",
    "Kissat ja koirat ovat lemmikkejä.",
]
DOCUMENTS = [Document(f"{TEXTS[n % 5]} {TEXTS[n % 4]}".strip(), f"d{n}") for n in range(60)]


@pytest.fixture
def corpus(tmp_path):
    path = tmp_path / "corpus.jsonl"
    lines = (json.dumps({"document_id": d.id, "text": d.text}) + "\n" for d in DOCUMENTS)
    path.write_text("".join(lines))
    return path


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr("asiasana.suggesting._BATCH_CHARACTERS", 620)
    monkeypatch.setattr(draft, "CHECKPOINT_SECONDS", 0)


def read(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def interrupted(indexer, output, documents=DOCUMENTS, **options):
    def some():
        yield from documents[:40]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        annotate(indexer, some(), output, jobs=1, **options)


def test_the_command_writes_what_suggest_says(run, example_model, corpus, tmp_path):
    output = tmp_path / "out.jsonl"
    result = run("annotate", corpus, "--model", example_model, "--output", output, "--limit", 3)
    assert (result.exit_code, result.stdout) == (0, "")
    indexer = Indexer.load(example_model)
    assert read(output) == [
        {"document_id": d.id, "results": [s.as_json() for s in indexer.suggest(d, limit=3)]}
        for d in DOCUMENTS
    ]
    assert "koirat" in [each["label"] for each in read(output)[0]["results"]]


def test_from_standard_input_to_standard_output(run, example_model):
    arguments = ("annotate", "-", "--model", example_model, "--output", "-", "--mentions")
    results = json.loads(run(*arguments, "--limit", 5, input=TEXTS[0]).stdout)["results"]
    dogs = next(each for each in results if each["label"] == "koirat")
    assert dogs["mentions"] == [{"start": 0, "end": 5, "text": "Koira"}]


@pytest.mark.parametrize("name", ["out.jsonl", "out.jsonld"])
def test_jobs_and_batch_size_change_nothing(example_indexer, tmp_path, monkeypatch, name):
    outputs = set()
    for jobs, characters in [(1, 10**6), (1, 1), (3, 2000)]:
        monkeypatch.setattr("asiasana.suggesting._BATCH_CHARACTERS", characters)
        annotate(example_indexer, DOCUMENTS, tmp_path / name, jobs=jobs, limit=10)
        outputs.add((tmp_path / name).read_bytes())
    assert len(outputs) == 1


def test_suggest_all_pairs_documents_with_their_suggestions(example_indexer, small_batches):
    results = list(suggest_all(example_indexer, iter(DOCUMENTS), jobs=2, limit=2))
    assert results == [(d, example_indexer.suggest(d, limit=2, mentions=False)) for d in DOCUMENTS]


def test_subjects_given_as_labels_become_concepts_in_rdf(example_indexer, tmp_path):
    dogs = next(s.uri for s in example_indexer.suggest("koirat", limit=5) if s.label == "koirat")
    document = Document("", "1", (Subject(None, "Koira"), Subject(None, "kvarkit")))
    annotate(example_indexer, [document], tmp_path / "out.ttl", base_uri="https://example.org/")
    subjects = Graph().parse(tmp_path / "out.ttl").objects(None, DCTERMS.subject)
    assert set(subjects) == {URIRef(dogs), URIRef("https://example.org/keyword/kvarkit")}


def test_keyphrases_are_written_as_free_keywords(tmp_path):
    document = Document("Kirjasto lainaa. Kirjastossa luetaan.", "1", (Subject(None, "lukutaito"),))
    annotate(KeyphraseExtractor.untrained(), [document], tmp_path / "out.ttl")
    subjects = Graph().parse(tmp_path / "out.ttl").objects(None, DCTERMS.subject)
    assert {"urn:asiasana:keyword/kirjasto", "urn:asiasana:keyword/lukutaito"} <= {
        *map(str, subjects)
    }


def test_unreadable_documents_are_reported_and_the_rest_go_on(run, example_model, tmp_path):
    folder, output = tmp_path / "in", tmp_path / "out.jsonl"
    folder.mkdir()
    (folder / "a.txt").write_text(TEXTS[0], "utf-8")
    (folder / "b.pdf").write_bytes(b"%PDF-1.4 cut")
    (folder / "c.jsonl").write_text('{"text": "yksi"}\n{"text": \n{"text": "kolme"}\n')
    result = run("annotate", folder, "--model", example_model, "--output", output)
    assert result.exit_code == 3
    assert "b.pdf" in result.stderr
    assert "c.jsonl, line 2" in result.stderr
    files = [line["document_id"].partition(":")[0] for line in read(output)]
    assert files == ["a.txt", "c.jsonl", "c.jsonl"]


def test_a_document_that_the_indexer_refuses_spares_its_batch(
    example_indexer, tmp_path, monkeypatch, caplog
):
    def choosy(self, documents, **options):
        if any(document.id == "d7" for document in documents):
            raise LimitError("too long")
        return [[] for _ in documents]

    monkeypatch.setattr(Indexer, "suggest_batch", choosy)
    assert annotate(example_indexer, DOCUMENTS, tmp_path / "out.jsonl") == (59, 1, 0)
    assert "d7: too long" in caplog.text
    assert len(read(tmp_path / "out.jsonl")) == 59


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bad.pdf"], "nothing was written"),
        (["empty.jsonl"], "no documents, so nothing was written"),
        (["corpus.jsonl", "typo.jsonl"], "typo.jsonl: there is no such file"),
        (["corpus.jsonl", "--label-language", "xx"], "xx"),
        (["corpus.jsonl", "./out.jsonl"], "would overwrite the input"),
        (["."], "input folder"),
    ],
)
def test_a_failed_run_leaves_the_earlier_output(
    run, example_model, corpus, tmp_path, monkeypatch, arguments, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bad.pdf").write_bytes(b"%PDF-")
    (tmp_path / "empty.jsonl").touch()
    (tmp_path / "out.jsonl").write_text("earlier")
    before = sorted(tmp_path.iterdir())
    result = run("annotate", *arguments, "--model", example_model, "--output", "out.jsonl")
    assert result.exit_code == 1
    assert message in result.stderr
    assert (tmp_path / "out.jsonl").read_text() == "earlier"
    assert sorted(tmp_path.iterdir()) == before


@pytest.mark.parametrize("name", ["out.jsonl", "out.ttl.gz", "out.rdf", "out.jsonld", "out.csv"])
def test_resuming_gives_the_unbroken_result(example_indexer, small_batches, tmp_path, name):
    whole, output = tmp_path / f"whole-{name}", tmp_path / name
    annotate(example_indexer, DOCUMENTS, whole, jobs=1)
    interrupted(example_indexer, output)
    assert not output.exists()
    with (tmp_path / f".{name}.unfinished/data").open("ab") as data:
        data.write(b"half of a batch that was being written")
    assert annotate(example_indexer, DOCUMENTS, output, resume=True, jobs=2) == (60, 0, 39)
    unpack = gzip.decompress if name.endswith(".gz") else bytes
    assert unpack(output.read_bytes()) == unpack(whole.read_bytes())
    assert set(tmp_path.iterdir()) == {whole, output}


COMMAND = """
    import os, resource, sys
    from asiasana import suggesting
    from asiasana.cli import main
    from asiasana.export import draft
    suggesting._BATCH_CHARACTERS, draft.CHECKPOINT_SECONDS = 620, 0
    append = draft.Draft.append
    def troubled(self, data, position=None):
        if position and position[0] > 30:
            {}
        append(self, data, position)
    draft.Draft.append = troubled
    main()
"""


@pytest.mark.parametrize(
    ("trouble", "status", "message"),
    [
        ("os.kill(os.getpid(), 9)", -9, ""),
        ("os.killpg(0, 2)", 1, "--resume"),
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (self.size + 9,) * 2)", 1, "Free some space"),
    ],
    ids=["killed", "ctrl-c", "full disk"],
)
def test_a_stopped_command_resumes(
    run, script, example_model, corpus, tmp_path, trouble, status, message
):
    whole, output = tmp_path / "whole.jsonl", tmp_path / "out.jsonl"
    output.write_text("earlier")
    command = ("annotate", corpus, "--model", example_model, "--jobs", 2, "--output")
    process = script(COMMAND.format(trouble), *command, output)
    _, errors = process.communicate(timeout=120)
    assert process.returncode == status
    assert message in errors
    assert "Traceback" not in errors
    assert output.read_text() == "earlier"
    assert "Resuming after 30 documents" in run(*command, output, "--resume").stderr
    run(*command, whole)
    assert output.read_bytes() == whole.read_bytes()


@pytest.mark.parametrize("what", ["input", "options", "model"])
def test_resuming_refuses_a_change_and_keeps_the_work(
    example_indexer, small_batches, tmp_path, what
):
    output = tmp_path / "out.jsonl"
    interrupted(example_indexer, output)
    run = {"indexer": example_indexer, "inputs": DOCUMENTS, "output": output, "resume": True}
    changes = {
        "input": lambda: {"inputs": [replace(DOCUMENTS[0], text="Muuta"), *DOCUMENTS[1:]]},
        "options": lambda: {"limit": 2},
        "model": lambda: {"indexer": Indexer.untrained(example_indexer.vocabulary)},
    }
    with pytest.raises(InputError, match=f"the {what} changed"):
        annotate(**run | changes[what]())
    assert annotate(**run, jobs=1).resumed == 39


def test_without_resume_a_run_starts_over(example_indexer, small_batches, tmp_path):
    interrupted(example_indexer, tmp_path / "out.jsonl")
    assert annotate(example_indexer, DOCUMENTS[:2], tmp_path / "out.jsonl") == (2, 0, 0)
    assert [line["document_id"] for line in read(tmp_path / "out.jsonl")] == ["d0", "d1"]


def test_resume_with_nothing_to_resume_does_it_all(example_indexer, tmp_path):
    assert annotate(example_indexer, DOCUMENTS, tmp_path / "out.nt", resume=True) == (60, 0, 0)


def test_two_runs_cannot_write_one_output(example_indexer, tmp_path, monkeypatch):
    monkeypatch.setattr(draft, "LOCK_SECONDS", 0)
    output = tmp_path / "out.jsonl"

    def with_a_rival():
        yield DOCUMENTS[0]
        with pytest.raises(InputError, match="another run"):
            annotate(example_indexer, DOCUMENTS, output)
        yield DOCUMENTS[1]

    annotate(example_indexer, with_a_rival(), output)
    assert len(read(output)) == 2


def test_a_spreadsheet_shows_the_text_of_a_row_that_has_no_id(example_indexer, tmp_path):
    (tmp_path / "a.tsv").write_text("Koiran  hoito\t\n")
    annotate(example_indexer, tmp_path / "a.tsv", tmp_path / "a.csv", limit=1)
    assert (tmp_path / "a.csv").read_text().splitlines()[1].split(";")[1] == "Koiran hoito"
