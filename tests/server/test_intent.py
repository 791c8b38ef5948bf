"""The review page stores only what the person meant."""

import re

import pytest
from playwright.sync_api import expect

TEXTS = ["Koira ja kissa Helsingissä.", "Hevonen laukkaa Oulussa.", "Karhu nukkuu metsässä."]


@pytest.fixture
def documents(desk, server, project):
    """Three, of which the page has opened the first."""
    paths = [server.add(text, project) for text in TEXTS]
    desk.visit(project)
    return paths


@pytest.fixture
def stored(desk, server, project, documents):
    def review(number):
        desk.saved()
        return server.review(documents[number], project)

    return review


def test_a_second_click_or_key_does_not_fall_on_the_next_document(desk, stored, documents, project):
    desk.server.decide(documents[1], project, horses="accept")  # so that F would ask nothing
    desk.press("a", "f")
    expect(desk.title).to_have_text(TEXTS[1])
    desk.press("f", "r")
    assert stored(1) == ({"hevoset": "accept"}, False)

    desk.pause()
    desk.button("Finish (1)").hover()
    for count in 1, 2:  # a slow double click, with the next document there for the second
        desk.page.mouse.down(click_count=count)
        desk.page.mouse.up(click_count=count)
        expect(desk.title).to_have_text(TEXTS[2])
        desk.pause()
    expect(desk.dialog).to_have_count(0)
    desk.press("f")
    expect(desk.dialog).to_contain_text("Finish with no decisions?")
    desk.press("f", "Escape")
    assert [stored(number)[1] for number in range(3)] == [True, True, False]


def test_a_double_click_on_a_verdict_counts_once_and_a_later_click_clears_it(desk, stored):
    accept = desk.button("Accept: koirat")
    accept.dblclick()
    accept.press("Enter")
    assert stored(0) == ({"koirat": "accept"}, False)
    desk.pause()
    accept.click()
    assert stored(0) == ({}, False)


def test_undo_selects_what_it_undid_and_takes_back_finishing(desk, stored):
    first, second = desk.labels().all_text_contents()[:2]
    desk.press("z")
    expect(desk.status).to_have_text("There is nothing to undo.")
    desk.press("a", "a", "z")
    expect(desk.status).to_have_text(f"Undone. Accepted: {second}")
    desk.press("r", "f")
    expect(desk.title).to_have_text(TEXTS[1])
    assert stored(0) == ({first: "accept", second: "reject"}, True)

    desk.pause()
    desk.press("a", "z", "z")
    expect(desk.title).to_have_text(TEXTS[0])
    assert (stored(0), stored(1)) == (({first: "accept", second: "reject"}, False), ({}, False))
    desk.press("z")
    assert stored(0) == ({first: "accept"}, False)


def test_finishing_the_last_document_can_be_undone(desk, server, project):
    document = server.add(TEXTS[0], project)
    desk.visit(project).press("a", "f")
    expect(desk.button("Reopen the last one")).to_be_visible()
    desk.press("z")
    expect(desk.title).to_be_visible()
    desk.saved()
    assert not server.review(document, project)[1]


def test_a_finished_document_changes_only_after_reopening(desk, stored):
    desk.pick("koirat")
    desk.press("a", "f")
    expect(desk.title).to_have_text(TEXTS[1])
    desk.page.go_back()
    expect(desk.button("Reopen")).to_be_visible()
    desk.pause()
    desk.pick("Helsinki")
    desk.press("f", "a", "r", "z", "b")
    desk.button("Reject: koirat").click(force=True)
    expect(desk.status).to_have_text("This is finished. Reopen it to change it.")
    assert stored(0) == ({"koirat": "accept"}, True)
    desk.button("Reopen").dblclick()
    desk.button("Reject: koirat").click()
    assert stored(0) == ({"koirat": "reject"}, False)


def test_a_key_too_many_changes_nothing(desk, stored):
    labels = desk.labels().all_text_contents()
    desk.press(*"r" * len(labels), "a")
    desk.finder.fill("Tampere")
    desk.press("Enter")
    expect(desk.selected).to_have_text("Tampere")
    desk.press("Escape", "Delete", "Delete")
    assert stored(0) == (dict.fromkeys(labels, "reject"), False)


def test_enter_means_all_that_was_typed_however_slow_the_search(desk, stored):
    held = []
    desk.page.route(re.compile(r"/search\?query=..+&"), lambda route: held.append(route))

    def release(count):
        while len(held) < count:
            desk.page.wait_for_timeout(10)
        while held:  # the latest first
            held.pop().continue_()

    desk.finder.fill("Turku")
    release(1)
    expect(desk.page.get_by_role("option").filter(has_text="Turku").first).to_be_visible()
    desk.pause()
    desk.finder.fill("Tampere")
    desk.finder.fill("Tukholmassa")
    desk.press("Enter")
    desk.page.keyboard.insert_text("Rovan")  # on to the next word, which is only begun
    desk.press("Enter")
    release(3)
    expect(desk.status).to_have_text(re.compile("Choose from the list|Accepted"))
    expect(desk.finder).to_have_value("Rovan")
    expect(desk.labels("accept")).to_have_text(["Tukholma"])
    desk.pause()
    desk.press("Enter")
    assert stored(0)[0] == {"Tukholma": "accept", "Rovaniemi": "accept"}


def test_asking_why_not_of_an_unknown_word_adds_nothing(desk, stored):
    desk.finder.fill("xyzzy")
    desk.press("Shift+Enter")
    expect(desk.status).to_contain_text("“xyzzy” is not in the vocabulary")
    assert stored(0) == ({}, False)


def test_keys_and_the_hierarchy_follow_the_selection_and_not_the_mouse(desk, stored):
    desk.pick("Helsinki")
    desk.row("koirat").hover()
    expect(desk.page.locator("mark.lit")).to_have_text(["Koira"])
    expect(desk.page.locator("#details h3")).to_contain_text("Helsinki")
    desk.press("m")
    expect(desk.status).to_have_text("Mention 1 of 1: Helsingissä")
    desk.row("kissat").hover()
    desk.press("b")
    expect(desk.selected).to_have_text("Suomi")
    assert stored(0)[0] == {"Helsinki": "reject", "Suomi": "accept"}
