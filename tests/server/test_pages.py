"""The review page in a real browser."""

import json
import re

from playwright.sync_api import expect

TEXT = "🐕 Koira ja kissa\nKoiran ja kissan voi viedä puistoon Helsingissä."


def test_a_review_by_keyboard_from_paste_to_export(desk, server, project):
    page = desk.page
    desk.visit(project)
    page.get_by_placeholder("Paste the text here").fill(TEXT)
    page.keyboard.press("Control+Enter")
    desk.pick("koirat")
    expect(page.locator("mark.lit")).to_have_text(["Koira", "Koiran"])
    expect(page.locator("#details")).to_contain_text("kesykoirat")
    desk.row("kissat").hover()
    expect(page.locator("mark.lit")).to_have_text(["kissa", "kissan"])
    page.keyboard.press("a")
    expect(desk.labels("accept")).to_have_text(["koirat"])

    desk.pick("kissat")
    page.keyboard.press("r")
    expect(desk.labels("reject")).to_have_text(["kissat"])
    page.keyboard.press("z")
    expect(desk.labels("reject")).to_have_count(0)

    desk.pick("Helsinki")
    page.keyboard.press("b")  # its only broader concept
    expect(desk.labels("reject")).to_have_text(["Helsinki"])
    expect(desk.row("Suomi")).to_be_focused()
    page.keyboard.press("n")
    expect(page.locator("#details .narrower button").first).to_be_focused()
    page.locator("#details .narrower").get_by_role("button", name="Oulu").press("Enter")
    expect(desk.row("Oulu")).to_have_class(re.compile("accept"))

    page.keyboard.press("/")
    page.keyboard.type("tampereella\n")
    expect(desk.row("Tampere")).to_have_class(re.compile("accept"))
    page.keyboard.type("puistoulkoilu")
    expect(page.get_by_role("option", name="puistoulkoilu")).to_be_visible()
    page.keyboard.press("ArrowUp")  # round to the last option
    page.keyboard.press("Enter")
    expect(desk.row("puistoulkoilu")).to_contain_text("free keyword")

    desk.saved()
    page.reload()
    expect(desk.labels("accept")).to_have_count(4)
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


def test_why_and_why_not_in_both_languages(desk, server, project):
    page = desk.page
    server.add(TEXT, project)
    desk.visit(project)
    desk.pick("koirat")
    page.keyboard.press("w")
    expect(page.get_by_role("dialog")).to_contain_text(re.compile(r"Why\? koirat.*Koira"))
    page.keyboard.press("Escape")
    page.locator("#language").select_option("fi")
    page.get_by_role("combobox", name="Lisää asiasana").fill("Tukhol")
    page.keyboard.press("Shift+Enter")
    expect(page.get_by_role("dialog")).to_contain_text("Miksi ei? Tukholma")
    expect(page.locator("html")).to_have_attribute("lang", "fi")


def test_dropped_files_become_a_queue_and_markup_stays_text(desk, server, project):
    page = desk.page
    markup = "<b id=made>Koira</b> &amp; kissa"
    desk.visit(project)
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
    expect(page.locator("#failure")).to_contain_text("rikki.pdf")
    page.locator("#finder").fill(markup)
    page.get_by_role("option", name="Add as a free keyword").click()
    expect(desk.labels("accept")).to_have_text([markup])
    expect(page.locator("#made")).to_have_count(0)
    page.get_by_role("button", name="Finish (1)").click()
    expect(page.locator("#title")).to_have_text("Kissa nukkuu.")
    page.get_by_role("button", name="Remove").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.locator("#intake")).to_be_visible()


def test_a_long_text_is_whole_and_its_last_mention_is_reached_on_a_phone(desk, server, project):
    page = desk.page
    text = "Koira juoksee 🐕 pihalla aamusta iltaan.\n" * 8000 + "Lopuksi mennään Rovaniemelle."
    server.add(text, project)
    page.set_viewport_size({"width": 360, "height": 740})
    desk.visit(project)
    expect(desk.row("koirat")).to_be_visible()
    assert page.locator("#text").text_content() == text
    while not desk.row("Rovaniemi").count():
        page.locator("#more-subjects").click()
    desk.pick("Rovaniemi")
    expect(page.locator("mark.lit")).to_have_text(["Rovaniemelle"])
    expect(page.locator("mark.lit")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_records_own_subjects_come_first_and_a_machines_are_marked(desk, server, project):
    def field(tag, *parts, first=" "):
        inner = "".join(f'<subfield code="{part[0]}">{part[1:]}</subfield>' for part in parts)
        return f'<datafield tag="{tag}" ind1="{first}" ind2="7">{inner}</datafield>'

    fields = [
        field("245", "aKoira ja kissa"),
        field("650", "aTampere", "7(dpenmw)AI"),
        field("650", "81\\p", "aTurku"),
        field("650", "aOulu"),
        field("883", "81\\p", "aAnnif", first="0"),
    ]
    record = f'<record xmlns="http://www.loc.gov/MARC21/slim">{"".join(fields)}</record>'
    server.call("POST", f"/review/{project}/files", files={"file": ("a.xml", record)})
    desk.visit(project)
    assert desk.labels().all_text_contents()[:3] == ["Oulu", "Tampere", "Turku"]
    marks = ["in the record", *["in the record, by a machine"] * 2]
    expect(desk.page.locator("#subjects .boxed")).to_have_text(marks)


def test_back_goes_back_and_the_label_language_is_remembered(desk, server, project):
    for text in "Koira haukkuu.", "Kissa naukuu.":
        server.add(text, project)
    page = desk.visit(project).page
    desk.press("j")
    expect(desk.title).to_have_text("Kissa naukuu.")
    page.get_by_label("Language of the labels").select_option("sv")
    expect(desk.selected).to_have_text("katter")
    desk.button("New document").click()
    expect(page.locator("#intake")).to_be_visible()
    for go, label in (page.go_back, "katter"), (page.go_back, "hundar"), (page.reload, "hundar"):
        go()
        expect(desk.selected).to_have_text(label)
        expect(desk.selected).to_be_visible()
    page.go_forward()
    expect(desk.selected).to_have_text("katter")
    assert server.token not in page.url


def test_the_page_and_its_errors_are_wholly_in_the_chosen_language(desks, server, project):
    server.add(TEXT, project)
    desk = desks(locale="sv-FI").visit(project)
    page = desk.page
    phrases = page.evaluate("import('./static/strings.js').then((module) => module.PHRASES)")
    for key, wordings in phrases.items():
        assert len(wordings) == 3, key
        assert len({tuple(sorted(re.findall(r"{\d}", each))) for each in wordings}) == 1, key

    unreadable = [("a.pdf", b"x"), ("b.html", b"<p></p>")]
    files = [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in unreadable]
    page.locator("#files").set_input_files(files)
    expect(page.locator("#failure p:visible")).to_have_text(
        ["2 kunde inte läsas:", re.compile("a.pdf: skadad"), re.compile("b.html: innehåller ingen")]
    )
    page.locator("#files").set_input_files(files[0] | {"buffer": b"x" * 4_000_001})
    expect(page.locator("#failure p:visible")).to_contain_text(["Materialet är för stort"])

    for own, code in enumerate(["fi", "sv", "en"]):
        page.locator("#language").select_option(code)
        seen = page.locator("body").aria_snapshot()
        assert phrases["copyMarc"][own] in seen
        mine = " ".join(wordings[own] for wordings in phrases.values())
        foreign = {each for wordings in phrases.values() for each in wordings if each not in mine}
        assert [each for each in foreign if re.search(rf"\b{re.escape(each)}\b", seen)] == []
