"""Annif's calls, and what we add to them."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from annif_client import AnnifClient

from asiasana import Document, Indexer, KeyphraseExtractor, read_corpus

ROOT = Path(__file__).parents[2]
EX = "https://example.org/asiasana/"
SUGGEST = "/v1/projects/example/suggest"
TEXT = "🐕 Koira ja kissat tarvitsevat liikuntaa Helsingissä. Koiran ruokinta on tärkeää."
TEXTS = [document.text for document in read_corpus(ROOT / "corpora/example.jsonl")]


@pytest.fixture
def client(server):
    return AnnifClient(f"{server.url}/v1/")


def expected(indexer, text, **options):
    return [each.as_json() for each in indexer.suggest(text, **{"limit": 10} | options)]


def test_annif_client_lists_projects(client, example_indexer):
    assert client.api_info["title"] == "Asiasana REST API"
    project = client.get_project("example")
    assert project == client.projects[0]
    assert (project["language"], project["is_trained"]) == ("fi", True)
    assert project["vocab"] == {
        "vocab_id": "asiasana",
        "languages": ["en", "fi", "sv"],
        "size": len(example_indexer.vocabulary),
        "loaded": True,
    }
    with pytest.raises(ValueError, match="Project 'nope' not found"):
        client.suggest("nope", TEXT)


def test_annif_client_gets_what_the_library_gives(client, example_indexer):
    results = client.suggest("example", TEXT)
    assert results == expected(example_indexer, TEXT)
    assert "koirat" in [each["label"] for each in results]
    assert client.suggest("example", TEXT, limit=2) == results[:2]
    assert client.suggest("example", TEXT, threshold=results[2]["score"]) == results[:3]
    assert client.suggest("example", TEXT, limit=0) == client.suggest("example", "") == []


@pytest.mark.parametrize("count", [0, 2, 70])  # 70 is past Annif's limit, and goes to a worker
def test_batches_keep_their_order(client, example_indexer, count):
    documents = [{"text": text, "document_id": str(n)} for n, text in enumerate(TEXTS[:count])]
    assert client.suggest_batch("example", [*documents, {"text": ""}], limit=3) == [
        *(
            {"results": expected(example_indexer, text, limit=3), "document_id": str(n)}
            for n, text in enumerate(TEXTS[:count])
        ),
        {"results": [], "document_id": None},
    ]


def test_language_is_detected(client):
    swedish = client.detect_language("Hunden behöver motion varje dag.", ["fi", "sv", "en"])
    assert swedish["results"][0]["language"] == "sv"
    assert client.detect_language("123", ["fi", "sv"])["results"][0] == {
        "language": None,
        "score": 1,
    }


def test_concurrent_requests_get_their_own_answers(server, example_indexer):
    def ask(number):
        language = ("fi", "sv", "xx")[number % 3]
        return server.http.post(SUGGEST, data={"text": TEXTS[number], "language": language})

    with ThreadPoolExecutor(12) as pool:
        answers = list(pool.map(ask, range(48)))
    assert {answer.status_code for answer in answers[2::3]} == {400}
    for start, language in enumerate(["fi", "sv"]):
        assert [answer.json()["results"] for answer in answers[start::3]] == [
            expected(example_indexer, text, label_language=language) for text in TEXTS[start:48:3]
        ]


def test_mentions_metadata_and_selection(server, example_indexer):
    form = {"text": TEXT, "mentions": "true", "include": f"branch:{EX}animals", "unknown": "x"}
    results = server.call("POST", SUGGEST, data=form | {"exclude": f"{EX}cats"})["results"]
    assert results[0]["mentions"] == [
        {"start": 2, "end": 7, "text": "Koira"},
        {"start": 53, "end": 59, "text": "Koiran"},
    ]
    assert not {f"{EX}cats", f"{EX}helsinki"} & {each["uri"] for each in results}
    titled = server.call("POST", SUGGEST, data={"text": "Opas.", "metadata_Title": "Kissat"})
    document = Document("Opas.", metadata={"title": "Kissat"})
    assert titled["results"] == expected(example_indexer, document)
    assert titled["results"][0]["label"] == "kissat"


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("text=Helsingissä".encode(), ""),
        (b"text=Helsingiss%C3%A4&limit=&language=", ""),
        (b"text=Helsingiss%E4", "; charset=ISO-8859-1"),
    ],
)
def test_forms_as_clients_send_them(server, example_indexer, content, kind):
    headers = {"content-type": f"application/x-www-form-urlencoded{kind}"}
    answer = server.call("POST", SUGGEST, content=content, headers=headers)
    assert answer["results"] == expected(example_indexer, "Helsingissä")


def test_a_long_text_is_answered_alike_as_multipart(server, example_indexer):
    text = " ".join(TEXTS * 25)  # over the framework's limit for one field
    answer = server.call("POST", SUGGEST, files={"text": (None, text)})
    assert len(text) > 2**20
    assert answer["results"] == expected(example_indexer, text)


def test_files_are_read(server, example_indexer):
    files = [
        ("file", ("../../a.html", b"<title>x</title><p>Kissa nukkuu.")),
        ("file", ("b.txt", "Helsingissä".encode("cp1252"))),
    ]
    first, second = server.call("POST", f"{SUGGEST}-file", files=files)
    assert (first["document_id"], first["results"][0]["label"]) == ("a.html", "kissat")
    assert second["results"] == expected(example_indexer, "Helsingissä")
    broken = server.http.post(f"{SUGGEST}-file", files={"file": ("c.pdf", b"no")})
    assert broken.status_code == 400
    assert broken.json()["detail"].startswith("c.pdf: ")


@pytest.mark.parametrize("method", ["instant", "occlusion"])
def test_explanations(server, method):
    question = {"text": TEXT, "uri": f"{EX}dogs", "method": method, "wording": "en"}
    answer = server.call("POST", "/v1/projects/example/explain", json=question)
    assert answer["score"] == pytest.approx(server.scores(TEXT)["dogs"])
    assert [mention["text"] for mention in answer["mentions"]] == ["Koira", "Koiran"]


@pytest.mark.parametrize(
    ("path", "request_", "status", "words"),
    [
        (SUGGEST, {"data": {"limit": 1}}, 400, "text"),
        (SUGGEST, {"data": {"text": "x", "limit": -1}}, 400, "limit"),
        (SUGGEST, {"data": {"text": "x", "threshold": "nan"}}, 400, "threshold"),
        (SUGGEST, {"data": {"text": "x", "language": "de"}}, 400, "no labels in 'de'"),
        (SUGGEST, {"data": {"text": "x", "include": "urn:none"}}, 400, "urn:none"),
        (SUGGEST, {"content": b"text=%E4"}, 400, "charset"),
        (SUGGEST, {"json": {"text": "x"}}, 415, "urlencoded"),
        (f"{SUGGEST}-batch", {"json": {"documents": [{"text": 1}]}}, 400, "documents.0.text"),
        (f"{SUGGEST}-batch", {"content": '{"documents": ['}, 400, "JSON"),
        (f"{SUGGEST}-batch", {"content": "[" * 100_000}, 400, "body"),
        (
            f"{SUGGEST}-batch",
            {"content": json.dumps({"documents": [{"text": "\ud83d"}]})},
            400,
            "text",
        ),
        ("/v1/detect-language", {"json": {"text": "x", "languages": ["qq"]}}, 400, "qq"),
        ("/v1/nowhere", {}, 404, "Not Found"),
        ("/v1/projects", {}, 405, "Method"),
    ],
)
def test_bad_requests_are_problems(server, path, request_, status, words):
    headers = {"content-type": "application/json"} if path.endswith("batch") else {}
    answer = server.http.post(path, headers=headers, **request_)
    assert answer.headers["content-type"] == "application/problem+json"
    assert (answer.status_code, answer.json()["status"]) == (status, status)
    assert words in answer.json()["detail"]


def test_arpa(server):
    assert server.call("GET", "/arpa/")["example"] == "example"
    answer = server.call("GET", "/arpa/example", params={"text": TEXT, "locale": "sv"})
    assert answer == server.call("POST", "/arpa/example", data={"text": TEXT, "locale": "sv"})
    found = {each["id"]: each for each in answer["results"]}
    dogs = found[f"{EX}dogs"]
    assert (dogs["label"], dogs["matches"]) == ("hundar", ["Koira", "Koiran"])
    assert dogs["properties"]["ngram"] == ['"Koira"', '"Koiran"']
    assert "<http://www.w3.org/2004/02/skos/core#Concept>" in dogs["properties"]["type"]
    assert answer["locale"] == "sv"
    assert f"{EX}pets" not in found  # suggested, but not named
    assert server.http.post("/arpa/example", data={"text": " "}).status_code == 400
    assert server.http.post("/arpa/nope", data={"text": "x"}).status_code == 404


def test_arpa_generates_candidates(server):
    answer = server.call("POST", "/arpa/example?cgen", data={"text": "Vanhassa Turussa, Turkuun."})
    assert answer["results"] == {
        "Vanhassa": ["Vanhassa"],
        "Vanha": ["Vanhassa"],
        "Vanhassa Turussa": ["Vanhassa Turussa"],
        "Vanhassa Turku": ["Vanhassa Turussa"],
        "Vanha Turku": ["Vanhassa Turussa"],
        "Turussa": ["Turussa"],
        "Turkuun": ["Turkuun"],
        "Turku": ["Turussa", "Turkuun"],
    }


def test_a_retrained_model_is_taken_up_with_no_failed_request(start, example_indexer, tmp_path):
    folder, table = tmp_path / "my-model", tmp_path / "new.tsv"
    example_indexer.save(folder)
    server = start(model=folder)
    assert "dogs" in server.scores(TEXT, "my-model")

    for path in folder.iterdir():
        path.write_text("{")  # in place, as cp does
    server.until(lambda: "Still serving the old model" in server.log)
    assert "dogs" in server.scores(TEXT, "my-model")
    assert "dogs" in server.scores(TEXT * 500, "my-model")  # a worker starts now

    (folder / "manifest.json").unlink()
    table.write_text("<urn:new/hounds>\tkoirat\n")
    Indexer.untrained(table).save(folder)
    server.until(lambda: list(server.scores(TEXT, "my-model")) == ["hounds"])
    assert list(server.scores(TEXT * 500, "my-model")) == ["hounds"]


def test_with_no_model_the_example_is_served_and_nothing_is_left_behind(start, tmp_path):
    server = start(model=None)
    assert server.call("GET", "/health") == {"status": "ok"}
    secret = "Salainen koiratutkimus"
    assert "dogs" in server.scores(secret)
    server.call("GET", "/arpa/example", params={"text": secret})
    server.call("GET", "/review/example/documents", params={"reviewer": "A"})
    assert server.http.post("/v1/projects/example/learn", json=[]).status_code == 403
    server.process.terminate()
    server.process.wait()
    assert set(tmp_path.iterdir()) == {server.log_file, tmp_path / "asiasana-review.sqlite-token"}
    assert "Salainen" not in server.log


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--model", "nowhere"], "there is no Asiasana model here"),
        (["--model", "a=x", "--model", "a=y"], "the same id"),
        (["--model", "a/b=x"], "cannot be a project's id"),
        (["--model", "x", "--allow-origin", "example.org"], "not a web address"),
        (["--model", "x", "--column", "title=Nimi"], "--column is for"),
        (["--model", "x", "--input-format", "csv"], "--input-format is for"),
    ],
)
def test_a_bad_start_says_why(run, arguments, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run("serve", "--port", 0, *arguments)
    assert result.exit_code != 0
    assert words in result.stderr


def test_a_taken_port_is_refused(run, server, example_model):
    result = run("serve", "--model", example_model, "--port", server.url.rpartition(":")[2])
    assert "Give another --port" in result.stderr


def test_a_keyphrase_model_is_refused_for_what_it_is(run, tmp_path):
    KeyphraseExtractor.untrained().save(tmp_path / "phrases")
    arguments = "--model", tmp_path / "phrases", "--port", 0, "--database", tmp_path / "db"
    assert "finds free keyphrases" in run("serve", *arguments).stderr


def test_a_text_in_another_language_gets_labels_in_the_projects(server):
    text = "The dog and the cat are the most common of all the pets that people have at home."
    results = server.call("POST", "/v1/projects/example/suggest", data={"text": text})["results"]
    assert {"koirat", "kissat"} <= {result["label"] for result in results}
