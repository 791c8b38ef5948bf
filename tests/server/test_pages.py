"""The pages in a real browser."""

import json
import re

from playwright.sync_api import expect

from asiasana.evaluation.blind import analyse

TEXT = "🐕 Koira ja kissa\nKoiran ja kissan voi viedä puistoon Helsingissä."


def visit(page, server, project):
    page.goto(f"{server.url}/#project={project}")


def row(page, label):
    return page.locator("#subjects li").filter(has=page.get_by_text(label, exact=True))


def decided(page, verdict):
    return page.locator(f"#subjects li.{verdict} .label")


def test_a_review_by_keyboard_from_paste_to_export(page, server, project):
    visit(page, server, project)
    page.get_by_placeholder("Paste the text here").fill(TEXT)
    page.keyboard.press("Control+Enter")
    row(page, "koirat").click()
    expect(page.locator("mark.lit")).to_have_text(["Koira", "Koiran"])
    expect(page.locator("#details")).to_contain_text("kesykoirat")
    row(page, "kissat").hover()
    expect(page.locator("mark.lit")).to_have_text(["kissa", "kissan"])
    page.keyboard.press("a")
    expect(decided(page, "accept")).to_have_text(["koirat"])

    row(page, "kissat").click()
    page.keyboard.press("r")
    expect(decided(page, "reject")).to_have_text(["kissat"])
    page.keyboard.press("z")
    expect(decided(page, "reject")).to_have_count(0)

    row(page, "Helsinki").click()
    page.keyboard.press("b")  # its only broader concept
    expect(decided(page, "reject")).to_have_text(["Helsinki"])
    expect(row(page, "Suomi")).to_be_focused()
    page.keyboard.press("n")
    expect(page.locator("#details .narrower button").first).to_be_focused()
    page.locator("#details .narrower").get_by_role("button", name="Oulu").press("Enter")
    expect(row(page, "Oulu")).to_have_class(re.compile("accept"))

    page.keyboard.press("/")
    page.keyboard.type("tampereella\n")
    expect(row(page, "Tampere")).to_have_class(re.compile("accept"))
    page.keyboard.type("puistoulkoilu")
    page.keyboard.press("ArrowUp")  # round to the last option
    page.keyboard.press("Enter")
    expect(row(page, "puistoulkoilu")).to_contain_text("free keyword")

    page.reload()
    expect(decided(page, "accept")).to_have_count(4)
    page.keyboard.press("c")
    expect(page.locator("#status")).to_have_text("MARC fields copied: 4")
    fields = page.evaluate("navigator.clipboard.readText()").splitlines()
    assert "650 #4 $a koirat $0 https://example.org/asiasana/dogs" in fields
    assert "653 #0 $a puistoulkoilu" in fields

    page.keyboard.press("f")
    expect(page.get_by_role("button", name="1 Finished")).to_be_visible()
    page.get_by_role("button", name="Export").click()
    page.get_by_label("Format").select_option(".jsonl")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    results = json.loads(download.value.path().read_bytes())["results"]
    assert {each["label"] for each in results} == {"koirat", "Oulu", "Tampere", "puistoulkoilu"}


def test_why_and_why_not_in_both_languages(page, server, project):
    server.add(TEXT, project)
    visit(page, server, project)
    row(page, "koirat").click()
    page.keyboard.press("w")
    expect(page.get_by_role("dialog")).to_contain_text(re.compile(r"Why\? koirat.*Koira"))
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Suomeksi").click()
    page.get_by_role("combobox", name="Lisää asiasana").fill("Tukhol")
    page.keyboard.press("Shift+Enter")
    expect(page.get_by_role("dialog")).to_contain_text("Miksi ei? Tukholma")
    expect(page.locator("html")).to_have_attribute("lang", "fi")


def test_dropped_files_become_a_queue_and_markup_stays_text(page, server, project):
    markup = "<b id=made>Koira</b> &amp; kissa"
    visit(page, server, project)
    expect(page.locator("#intake")).to_be_visible()
    page.evaluate(
        """files => {
            const dataTransfer = new DataTransfer();
            for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
            document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
        }""",
        [["<i id=made>.txt", markup], ["toinen.txt", "Kissa nukkuu."], ["rikki.pdf", "x"]],
    )
    expect(page.locator("#text")).to_have_text(markup)
    expect(page.get_by_role("alert")).to_contain_text("rikki.pdf")
    page.locator("#finder").fill(markup)
    page.get_by_role("option", name="Add as a free keyword").click()
    expect(decided(page, "accept")).to_have_text([markup])
    expect(page.locator("#made")).to_have_count(0)
    page.get_by_role("button", name="Finish (1)").click()
    expect(page.locator("#title")).to_have_text("Kissa nukkuu.")
    page.get_by_role("button", name="Remove").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.locator("#intake")).to_be_visible()


def test_a_long_text_is_whole_and_its_last_mention_is_reached_on_a_phone(page, server, project):
    text = "Koira juoksee 🐕 pihalla aamusta iltaan.\n" * 8000 + "Lopuksi mennään Rovaniemelle."
    server.add(text, project)
    page.set_viewport_size({"width": 360, "height": 740})
    visit(page, server, project)
    expect(row(page, "koirat")).to_be_visible()
    assert page.locator("#text").text_content() == text
    while not row(page, "Rovaniemi").count():
        page.locator("#more-subjects").click()
    row(page, "Rovaniemi").click()
    expect(page.locator("mark.lit")).to_have_text(["Rovaniemelle"])
    expect(page.locator("mark.lit")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_token_is_asked_for_and_a_lost_decision_is_not_shown_as_saved(page, start):
    token = "a-token-of-some-length"
    server = start(env={"ASIASANA_TOKEN": token})
    server.http.headers["authorization"] = f"Bearer {token}"
    server.add(TEXT)
    page.goto(server.url)
    page.get_by_label("The name to store").fill("A")
    page.get_by_label("The server's token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_text("That token was not accepted.")).to_be_visible()
    page.get_by_label("The server's token").fill(token)
    page.keyboard.press("Enter")
    row(page, "koirat").click()
    server.process.kill()
    server.process.wait()
    page.keyboard.press("a")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(decided(page, "accept")).to_have_count(0)


def test_blind_ratings_reach_the_analysis(page, server, blind_test):
    links = dict(re.findall(r"rater (\w)  (\S+)", server.log))
    page.goto(links["A"])
    sheet = blind_test.sheet("A")
    for number, sheet_page in enumerate(sheet):
        expect(page.locator("legend")).to_have_text([item.subject for item in sheet_page.items])
        for item in sheet_page.items:
            page.keyboard.press("4" if "human" in blind_test.entries[item.number].sources else "1")
        if number == 0:
            page.keyboard.press("Enter")
    expect(page.locator("#count")).to_contain_text("Kiitos")
    page.reload()
    expect(page.locator("input:checked")).to_have_count(len(sheet[0].items))
    assert blind_test.ratings("B") == {}
    ratings = analyse(blind_test.folder).per_rating()
    assert {each["item"] for each in ratings} == set(blind_test.entries)
    assert {each["rating"] for each in ratings if each["source"] == "human"} == {4}

    seen = server.http.get(
        "/rating", headers={"authorization": f"Bearer {links['B'].split('#')[1]}"}
    )
    assert seen.json()["rater"] == "B"
    assert not re.search("human|source|score|example.org", seen.text)
    assert server.http.get("/rating", headers={"authorization": "Bearer A"}).status_code == 401


def test_the_api_page_needs_no_network(page, server):
    page.goto(f"{server.url}/v1/ui/")
    expect(page.get_by_text("/suggest-batch")).to_be_visible()
