"""The page of a blind test's rater."""

import re
import stat

import pytest
from playwright.sync_api import expect

from asiasana.evaluation.blind import analyse


@pytest.fixture
def rater(desk, server, blind_test):
    """Rater A, on an empty sheet."""
    blind_test.ratings_file("A").unlink(missing_ok=True)
    desk.page.goto(server.raters["A"])
    expect(desk.page.locator("fieldset").first).to_be_focused()
    return desk


@pytest.fixture
def ratings(rater, blind_test):
    """Those stored for the first document."""

    def stored():
        rater.saved()
        return [item.rating for item in blind_test.sheet("A")[0].items]

    return stored


def test_ratings_reach_the_analysis(rater, server, blind_test):
    page, sheet = rater.page, blind_test.sheet("A")
    for number, sheet_page in enumerate(sheet):
        expect(page.locator(".subject")).to_have_text([item.subject for item in sheet_page.items])
        for item in sheet_page.items:
            rater.press("4" if "human" in blind_test.entries[item.number].sources else "1")
        if number == 0:
            rater.press("Enter")
    expect(page.locator("#count")).to_contain_text("Kiitos")
    page.reload()
    expect(page.locator("[aria-pressed=true]")).to_have_count(len(sheet[0].items))
    assert blind_test.ratings("B") == {}
    ratings = analyse(blind_test.folder).per_rating()
    assert {each["item"] for each in ratings} == set(blind_test.entries)
    assert {each["rating"] for each in ratings if each["source"] == "human"} == {4}

    secret = server.raters["B"].partition("#")[2]
    seen = server.http.get("/rating", headers={"authorization": f"Bearer {secret}"})
    assert seen.json()["rater"] == "B"
    assert not re.search("human|source|score|example.org", seen.text)
    assert server.http.get("/rating").status_code == 401  # the server's own token is no link


def test_only_answers_that_were_meant_are_stored(rater, ratings):
    count = len(ratings())
    rater.press("ArrowDown", "ArrowRight", "ArrowDown", "ArrowUp", "ArrowUp")
    assert ratings() == [None] * count
    for _ in range(4):  # a key that is held
        rater.page.keyboard.down("2")
    rater.page.keyboard.up("2")
    rater.page.locator("fieldset").nth(1).get_by_role("button").nth(2).dblclick()
    rater.press("4")
    assert ratings()[:4] == [2, 3, 4, None]
    rater.press("0")  # the answer just given
    assert ratings()[:3] == [2, 3, None]
    rater.press("ArrowUp", "ArrowUp", "0")  # the one moved to
    assert ratings()[:3] == [None, 3, None]
    rater.press(*"1" * (count - 1), "4")
    assert ratings() == [1, 3, *[1] * (count - 2)]


def test_a_skipped_item_is_pointed_to_in_the_chosen_language(rater, ratings):
    page, count = rater.page, len(ratings())
    rater.press("1", "ArrowDown", *"1" * (count - 2))
    page.locator("#language").select_option("sv")
    expect(page.locator("fieldset.skipped")).to_contain_text(["överhoppat"])
    expect(page.locator("fieldset button").first).to_have_text("1 helt av annan åsikt")
    rater.button("Nästa").click()
    rater.button("Överhoppade (1)").click()
    rater.press("3")
    assert ratings()[:3] == [1, 3, 1]
    expect(page.locator("#skipped")).to_be_hidden()


def test_deleting_the_links_revokes_them_at_once(desks, start, own_blind_test):
    server, links = (
        start("--blind-test", own_blind_test.folder),
        own_blind_test.folder / "links.json",
    )
    rater, old = desks(server), server.raters["A"]
    rater.page.goto(old)
    expect(rater.page.locator("fieldset").first).to_be_focused()
    links.unlink()
    rater.press("1")
    expect(rater.trouble).to_contain_text("Linkki ei ole voimassa")
    assert own_blind_test.ratings("A") == {}

    server.until(lambda: server.raters["A"] != old)
    assert stat.S_IMODE(links.stat().st_mode) == 0o600
    rater.page.on("dialog", lambda leaving: leaving.accept())
    rater.page.goto(server.raters["A"])
    expect(rater.page.locator("#count")).to_contain_text("1/")
    server.until(lambda: own_blind_test.ratings("A"))
