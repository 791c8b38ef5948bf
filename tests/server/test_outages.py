"""The pages when the server stops, hangs, changes or runs out of room."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

TEXT = "Koira ja kissa leikkivät Helsingissä."


def test_decisions_wait_for_a_server_that_hangs_or_stops_or_has_a_new_token(desks, start, tmp_path):
    server = start()
    document = server.add(TEXT)
    desk = desks(server).visit("example", "A")
    labels = desk.labels().all_text_contents()

    process = psutil.Process(server.process.pid)
    process.suspend()
    try:
        desk.press("a")
        desk.page.clock.fast_forward(5000)
        expect(desk.trouble).to_contain_text("has not answered yet. Unsaved changes: 1.")
    finally:
        process.resume()
    expect(desk.trouble).to_be_empty()

    server.stop()
    desk.press("r", "a", "a", "z")
    expect(desk.trouble).to_contain_text("cannot be reached. Unsaved changes: 4.")
    expect(desk.row(labels[1]).get_by_text("not saved")).to_be_visible()
    expect(desk.row(labels[0]).get_by_text("not saved")).to_be_hidden()
    (tmp_path / "asiasana-review.sqlite-token").unlink()
    server = start(port=server.port)
    expect(desk.dialog).to_contain_text("That token was not accepted")
    desk.page.get_by_label("The server's token").fill(server.link)
    desk.press("Enter")
    desk.saved()
    expect(desk.trouble).to_be_empty()
    expect(desk.page.locator("#failure")).to_be_hidden()
    verdicts = dict(zip(labels, ["accept", "reject", "accept"], strict=False))
    assert server.review(document, "A") == (verdicts, False)


def test_unsent_decisions_outlive_their_tab_and_a_lost_answer_undoes_no_more(
    desks, server, project
):
    document = server.add(TEXT, project)
    desk = desks().visit(project)
    first, second = desk.labels().all_text_contents()[:2]
    desk.press("a", "a", "a")
    desk.saved()
    desk.page.route("**/undo?*", lambda route: route.fetch() and route.abort(), times=1)
    desk.page.route("**/decisions?*", lambda route: route.abort())
    desk.press("z", "ArrowUp", "r")
    expect(desk.trouble).to_contain_text("Unsaved changes: 1.")
    later = desks(beside=desk)
    desk.page.close()
    later.visit(project).saved()
    expect(later.labels("reject")).to_have_text([second])
    assert server.review(document, project) == ({first: "accept", second: "reject"}, False)


def test_the_page_goes_on_when_its_document_is_removed_or_finished_elsewhere(desk, server, project):
    documents = [server.add(f"{TEXT} {number}", project) for number in range(4)]
    desk.visit(project)
    for number, key in enumerate("aw"):
        server.call("DELETE", documents[number])
        desk.press(key)
        expect(desk.dialog).to_contain_text("Somebody has removed this document")
        desk.press("a", "Escape")
        expect(desk.title).to_have_text(f"{TEXT} {number + 1}")
        desk.pause()

    server.decide(documents[2], project, finish=True, oulu="accept")
    desk.button("Accept: koirat").click()
    expect(desk.page.locator("#failure")).to_contain_text("koirat. The document was finished in")
    expect(desk.labels("accept")).to_have_text(["Oulu"])

    desk.page.goto(f"{server.url}/#project={project}&document={documents[0].rpartition('/')[2]}")
    expect(desk.page.locator("#failure")).to_contain_text("The document has been removed")
    expect(desk.title).to_have_text(f"{TEXT} 3")


def test_on_a_full_disk_reviews_can_be_read_and_exported_and_nothing_is_lost(
    desks, start, own_blind_test, tmp_path
):
    """The server has a small disk of its own, with its database, ratings and temporary files."""
    disk = tmp_path / "disk"
    disk.mkdir()
    mounting = 'mount -t tmpfs -o size=20m tmpfs "$0" && cp -r "$0/../blind" "$0" && exec "$@"'
    confined = ["unshare", "--map-root-user", "--mount", "sh", "-c", mounting, disk]
    if not shutil.which("unshare") or subprocess.run([*confined, "true"]).returncode:
        pytest.skip("needs to mount a small disk")
    arguments = "--database", disk / "db", "--blind-test", disk / "blind", "--no-learning"
    python = [*confined, sys.executable, "-m", "asiasana"]
    server = start(*arguments, python=python, env={"TMPDIR": str(disk)})
    finished, unseen = server.add(TEXT), server.add("Hevonen laukkaa.")
    server.decide(finished, "A", finish=True, dogs="accept")

    filler = Path(f"/proc/{server.process.pid}/root{disk}/filler")

    def is_full():
        """The server's passing files may have held some room."""
        with suppress(OSError), filler.open("ab", buffering=0) as file:
            while True:
                file.write(bytes(1 << 16))
        return not list(filler.parent.glob("db-[sw]*")) or shutil.disk_usage(filler).free == 0

    server.until(is_full)
    with ThreadPoolExecutor(4) as pool:
        reviews = list(pool.map(lambda _: server.review(finished, "A"), range(12)))
    assert reviews == [({"koirat": "accept"}, True)] * 12
    for name in "subjects.jsonl", "corpus.xlsx", "decisions.csv":
        assert server.http.get(f"/review/example/export/{name}").status_code == 200

    desk, rater = desks(server).visit("example", "B"), desks(server)
    desk.button("Accept: hevoset").click()
    expect(desk.trouble).to_contain_text("The server's disk is full. Unsaved changes: 1.")
    rater.page.goto(server.raters["A"])
    rater.page.locator("fieldset button").first.click()
    expect(rater.trouble).to_contain_text("Palvelimen levy on täynnä.")
    filler.unlink()
    for each in desk, rater:
        each.saved()
        expect(each.trouble).to_be_empty()
    assert server.review(unseen, "B")[0] == {"hevoset": "accept"}
    assert len(type(own_blind_test).open(filler.with_name("blind")).ratings("A")) == 1
