"""The pages on a phone, and as axe judges them by WCAG 2.2 AA."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

LONG = (
    "Alku.\n" + "Sitä sun tätä.\n" * 60 + "Koira, kissa, hevonen ja karhu Helsingissä ja Oulussa."
)
PHONE = {"width": 400, "height": 740}
RULES = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]}

# Whether a tap in the middle of each element would reach it.
REACHABLE = """nodes => nodes.map((node) => {
    const { x, y, width, height } = node.getBoundingClientRect();
    return node.contains(document.elementFromPoint(x + width / 2, y + height / 2));
})"""


def reachable(page, selector):
    return page.locator(selector).evaluate_all(REACHABLE)


def test_on_a_phone_nothing_is_covered_and_a_document_opens_at_its_top(desks, server, project):
    for number in range(2):
        server.add(f"{number} {LONG}", project)
    desk = desks(viewport=PHONE).visit(project)
    page = desk.page
    assert sum(reachable(page, "#subjects .verdict.accept")) >= 7
    desk.press(*"a" * 10)
    expect(desk.status).to_contain_text("Accepted")
    assert all(
        reachable(page, "#finder, #status, .side footer button:visible, .bar button:visible")
    )
    assert page.evaluate("document.querySelector('#text').scrollTop") > 0
    desk.button("Finish").click()
    expect(desk.title).to_contain_text("1 Alku")
    tops = "[scrollY, ...[...document.querySelectorAll('#text, .listing')].map((n) => n.scrollTop)]"
    assert page.evaluate(tops) == [0, 0, 0]

    page.goto(server.raters["B"])
    page.locator("fieldset").last.scroll_into_view_if_needed()
    page.locator("#next").click()
    expect(page.locator("#about")).to_contain_text("2/2")
    assert page.evaluate(tops) == [0, 0, 0]
    assert all(reachable(page, "#title, fieldset:first-child button, #previous"))
    assert page.evaluate("document.documentElement.scrollWidth") == 400


@pytest.mark.parametrize("look", [{"color_scheme": "dark"}, {"viewport": PHONE}], ids=str)
def test_axe_finds_no_fault(desks, server, project, look):
    desk = desks(**look)
    page, axe = desk.page, Axe()

    def check(selector):
        expect(page.locator(selector).first).to_be_visible()
        found = axe.run(page, options=RULES)
        assert not found.violations_count, found.generate_report()

    page.goto(f"{server.link}&project={project}")
    check("dialog")
    desk.give_name(project)
    expect(page.locator("#intake")).to_be_visible()
    page.locator("#files").set_input_files({"name": "a.pdf", "mimeType": "", "buffer": b"x"})
    check("#failure")
    page.locator("#pasted").fill(LONG)
    desk.press("Control+Enter")
    expect(desk.selected).to_be_visible()
    page.route("**/decisions?*", lambda route: route.abort())
    desk.press("a", "r")
    desk.finder.fill("koi")
    expect(desk.trouble).to_be_visible()
    check("#found li")
    page.unroute("**/decisions?*")
    desk.press("Escape", "w")
    check("dialog .factors")
    desk.press("Escape", "f")
    expect(page.locator("#intake")).to_be_visible()
    page.go_back()
    check("#reopen")
    desk.saved()
    desk.button("Export").click()
    check("dialog select")
    page.goto(server.raters["B"])
    check("fieldset")
