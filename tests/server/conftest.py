"""Real servers, each a process on a free port of this machine."""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

PATIENCE = 120  # seconds; nothing is timed, this only ends a test that would hang


class Server:
    def __init__(self, folder, *arguments, env=()):
        self.folder, self.log_file = folder, folder / "server.log"
        command = [sys.executable, "-m", "asiasana", "serve", "--port", "0", *map(str, arguments)]
        env = {**os.environ, "ASIASANA_TOKEN": "", "TMPDIR": str(folder), **dict(env)}
        with self.log_file.open("wb") as log:
            self.process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, env=env)

    def __enter__(self):
        try:
            self.until(lambda: "decisions" in self.log or self.process.poll() is not None)
            assert self.process.poll() is None, self.log
        except BaseException:
            self.process.kill()
            raise
        self.url = re.search(r" at (http://\S+)", self.log)[1]
        self.http = httpx.Client(base_url=self.url, timeout=PATIENCE, trust_env=False)
        return self

    def __exit__(self, *_):
        self.http.close()
        self.process.terminate()
        self.process.wait(PATIENCE)

    @property
    def log(self):
        return self.log_file.read_text()

    def call(self, method, path, **request):
        response = self.http.request(method, path, **request)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def scores(self, text, project="example"):
        """By the end of each concept's URI."""
        form = {"text": text, "limit": 100}
        results = self.call("POST", f"/v1/projects/{project}/suggest", data=form)["results"]
        return {each["uri"].rpartition("/")[2]: each["score"] for each in results}

    def add(self, text, project="example", **fields):
        """The new document's path."""
        documents = f"/review/{project}/documents"
        return f"{documents}/{self.call('POST', documents, json={'text': text, **fields})['first']}"

    def decide(self, document, reviewer, finish=False, **verdicts):
        """Verdicts are given by the end of each concept's URI."""
        for name, verdict in verdicts.items():
            decisions = [{"uri": f"https://example.org/asiasana/{name}", "verdict": verdict}]
            step = {"reviewer": reviewer, "decisions": decisions}
            self.call("POST", f"{document}/decisions", json=step)
        if finish:
            self.call("POST", f"{document}/finish", json={"reviewer": reviewer})

    @staticmethod
    def until(condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)


@pytest.fixture
def start(tmp_path, example_model):
    """Start a server of the test's own, by default with the example model."""
    with ExitStack() as running:

        def started(*arguments, model=f"example={example_model}", env=()):
            chosen = ["--model", model] if model else []
            return running.enter_context(Server(tmp_path, *chosen, *arguments, env=env))

        yield started


@pytest.fixture(scope="session")
def blind_test(example_indexer, tmp_path_factory):
    from asiasana import read_corpus
    from asiasana.evaluation.blind import create

    corpus = read_corpus(Path(__file__).parents[2] / "corpora/example.jsonl")
    folder = tmp_path_factory.mktemp("blind") / "test"
    return create(corpus, [example_indexer], folder, raters=("A", "B"), sample=2)


@pytest.fixture(scope="session")
def server(example_model, blind_test, tmp_path_factory):
    """Shared by many tests. "example" is only asked; reviews go to the other projects."""
    projects = ["example", "fuzzed", *(f"spare-{number}" for number in range(12))]
    arguments = [part for name in projects for part in ("--model", f"{name}={example_model}")]
    arguments += ["--allow-learn", "--max-request", 3, "--max-upload", 4, "--jobs", 1]
    arguments += ["--blind-test", blind_test.folder, "--allow-origin", "http://127.0.0.1:3333"]
    with Server(tmp_path_factory.mktemp("server"), *arguments) as running:
        running.spare = projects[2:]
        yield running


@pytest.fixture
def project(server):
    """A project of the shared server that no other test has used."""
    return server.spare.pop()


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import expect, sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    expect.set_options(timeout=PATIENCE * 250)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, server):
    """Fails the test on a script error, or on a request to anywhere but this machine."""
    permissions = ["clipboard-read", "clipboard-write"]
    with browser.new_context(locale="en", permissions=permissions) as context:
        opened, faults = context.new_page(), []
        opened.on("pageerror", lambda error: faults.append(error.message))
        opened.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
        own = re.compile(r"(blob:)?http://127\.0\.0\.1:|data:")
        opened.on("request", lambda asked: own.match(asked.url) or faults.append(asked.url))
        yield opened
    assert not faults
