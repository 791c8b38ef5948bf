"""Real servers, each a process on a free port of this machine."""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from itertools import count
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE = 120  # seconds; nothing is timed, this only ends a test that would hang
ASIASANA = sys.executable, "-m", "asiasana"
NUMBERS = count()


class Server:
    """`python` is the command that the arguments are given to."""

    def __init__(self, folder, *arguments, env=(), port=0, python=ASIASANA):
        self.folder, self.log_file = folder, folder / f"server-{next(NUMBERS)}.log"
        command = list(map(str, [*python, "serve", "--port", port, *arguments]))
        env = {**os.environ, "ASIASANA_TOKEN": "", "TMPDIR": str(folder), **dict(env)}
        self.token = env["ASIASANA_TOKEN"]
        with self.log_file.open("wb") as log:
            self.process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, env=env)

    def __enter__(self):
        try:
            self.until(lambda: "  decisions " in self.log or self.process.poll() is not None)
            assert self.process.poll() is None, self.log
        except BaseException:
            self.process.kill()
            raise
        self.url, self.port = re.search(r" at (http://\S+:(\d+))", self.log).groups()
        self.link = re.search(r"review page  (\S+)", self.log)[1]
        self.token = self.token or self.link.partition("#token=")[2]
        signed = {"authorization": f"Bearer {self.token}"}
        self.http = httpx.Client(
            base_url=self.url, headers=signed, timeout=PATIENCE, trust_env=False
        )
        return self

    def __exit__(self, *_):
        self.http.close()
        self.stop()

    def stop(self):
        self.process.terminate()
        self.process.wait(PATIENCE)

    @property
    def raters(self):
        """The latest link of each."""
        return dict(re.findall(r"rater (\w)  (\S+)", self.log))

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

    def review(self, document, reviewer):
        """The stored verdicts by label, and whether the review is finished."""
        review = self.call("GET", document, params={"reviewer": reviewer})["review"]
        verdicts = {each["label"]: each["verdict"] for each in review["decisions"]}
        return verdicts, bool(review["finished_at"])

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

        def started(*arguments, model=f"example={example_model}", **how):
            chosen = ["--model", model] if model else []
            return running.enter_context(Server(tmp_path, *chosen, *arguments, **how))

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
    projects = ["example", "fuzzed", *(f"spare-{number}" for number in range(40))]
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
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    expect.set_options(timeout=PATIENCE * 500)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


class Desk:
    """A tab with the review page or the rating page. Its clock stands still until `pause`,
    so that what counts as one hasty act does not depend on the load of the machine.
    """

    def __init__(self, page, server):
        self.page, self.server, self.now = page, server, time.time()
        self.status, self.trouble, self.title, self.finder = map(
            page.locator, ("#status", "#trouble", "#title", "#finder")
        )
        self.selected = page.locator("#subjects li.current .label")
        self.dialog = page.get_by_role("dialog").last

    def pause(self):
        self.now += 2
        self.page.clock.set_fixed_time(self.now)

    def visit(self, project, name=None, base=None):
        """Sign in under the name, by default the project's, which no other test has."""
        self.page.goto(f"{base or self.server.url}/#token={self.server.token}&project={project}")
        self.give_name(name or project)
        expect(self.page.locator("#work:visible, #intake:visible")).to_be_visible()
        return self

    def give_name(self, name):
        self.page.locator("input[name=reviewer]").fill(name)
        self.press("Enter")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def button(self, name):
        return self.page.get_by_role("button", name=name)

    def row(self, label):
        return self.page.locator("#subjects li").filter(
            has=self.page.get_by_text(label, exact=True)
        )

    def pick(self, label):
        self.row(label).locator(".label").click()

    def labels(self, verdict=""):
        return self.page.locator(f"#subjects li{verdict and '.'}{verdict} .label")

    def saved(self):
        expect(self.page.locator("body")).to_have_attribute("data-unsaved", "0")


@pytest.fixture
def desks(browser, server):
    """Opens another browser, or with `beside` another tab. Fails the test on a script error, or on
    a request to anywhere but this machine.
    """
    faults, own = [], re.compile(r"(blob:)?https?://127\.0\.0\.1:|data:")
    with ExitStack() as contexts:

        def opened(at=server, beside=None, still=True, **options):
            usual = {"locale": "en", "permissions": ["clipboard-read", "clipboard-write"]}
            if not (context := beside and beside.page.context):
                context = contexts.enter_context(browser.new_context(**usual | options))
            page = context.new_page()
            page.set_default_timeout(PATIENCE * 500)
            page.on("pageerror", lambda error: faults.append(error.message))
            page.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
            page.on("request", lambda asked: own.match(asked.url) or faults.append(asked.url))
            desk = Desk(page, at)
            if still:  # Swagger UI needs a clock that runs
                desk.pause()
            return desk

        yield opened
    assert not faults


@pytest.fixture
def desk(desks):
    return desks()


@pytest.fixture
def own_blind_test(blind_test, tmp_path):
    """With no links and no ratings."""
    folder = tmp_path / "blind"
    folder.mkdir()
    shutil.copy(blind_test.folder / "key.json", folder)
    return type(blind_test).open(folder)
