"""Several reviewers: each is one person, and none sways another."""

from playwright.sync_api import expect

from asiasana import Document, Subject
from asiasana.review import Lesson, learn

EX = "https://example.org/asiasana/"
TEXT = "Koira ja kissa leikkivät Helsingissä."


def test_a_name_is_one_person_in_any_letter_case_and_its_second_user_is_warned(
    desks, server, project
):
    document = server.add(TEXT, project)
    first, second = desks().visit(project, "Aino"), desks()
    first.button("Accept: koirat").click()
    first.saved()

    second.page.goto(f"{server.link}&project={project}")
    second.give_name(" aino")
    expect(second.dialog).to_contain_text("Somebody has signed in as Aino (documents: 1)")
    second.press("Escape")
    expect(second.dialog).to_contain_text("Choose another")
    second.give_name("AINO")
    second.button("That is me").click()
    expect(second.labels("accept")).to_have_text(["koirat"])
    expect(second.page.locator("#open-identity")).to_have_text("Aino")
    assert server.call("GET", document, params={"reviewer": "aINO"})["others"] == []


def test_tabs_keep_their_own_people_and_work_follows_a_new_name(desks, server, project):
    document = server.add(TEXT, project)
    first = desks().visit(project, "Eero")
    second = desks(beside=first).visit(project, "Liisa")
    first.page.reload()
    first.button("Accept: koirat").click()
    second.button("Reject: kissat").click()

    first.button("Eero").click()
    first.give_name("liisa")
    expect(first.dialog).to_contain_text("Choose which you mean")
    first.page.get_by_label("my work goes with me").check()
    first.give_name("liisa")
    expect(first.dialog).to_contain_text("That name is in use")
    first.give_name("Eero K.")
    expect(first.page.locator("#open-identity")).to_have_text("Eero K.")
    expect(first.labels("accept")).to_have_text(["koirat"])

    second.button("Liisa").click()
    second.page.get_by_label("Another person").check()
    second.give_name("Eero")  # which is free again
    expect(second.page.locator("#about")).to_contain_text("also reviewed by Eero K., Liisa")
    assert [server.review(document, name)[0] for name in ("Eero K.", "Liisa", "Eero")] == [
        {"koirat": "accept"},
        {"kissat": "reject"},
        {},
    ]


def test_a_reviewer_lands_on_their_unfinished_work_or_else_on_what_awaits_them(
    desks, server, project
):
    documents = [server.add(f"{TEXT} {number}", project) for number in range(3)]
    for document in documents:
        server.decide(document, "A", finish=True, dogs="accept")
    desk = desks().visit(project)
    expect(desk.title).to_have_text(f"{TEXT} 0")
    expect(desk.button("3 By others")).to_have_attribute("aria-pressed", "true")
    server.decide(documents[2], project, cats="accept")
    expect(desks(beside=desk).visit(project).title).to_have_text(f"{TEXT} 2")


def test_a_list_that_has_been_seen_is_the_one_exported(server, project):
    seen, unseen = (server.add(f"{TEXT}{mark}", project) for mark in ("", " Niin."))
    before = server.call("GET", seen, params={"reviewer": "B"})["suggestions"]
    lesson = server.add(f"{TEXT} Kyllä.", project)
    server.decide(lesson, "A", finish=True, oulu="accept", dogs="reject")
    server.until(lambda: "oulu" in list(server.scores(TEXT, project))[:3])

    assert server.call("GET", seen, params={"reviewer": "A"})["suggestions"] == before
    fresh = server.call("GET", unseen, params={"reviewer": "A"})["suggestions"]
    assert "Oulu" in [each["label"] for each in fresh[:3]]
    server.decide(seen, "B", finish=True, dogs="accept")
    export = server.call("GET", f"/review/{project}/export/subjects.jsonl?reviewer=B")
    [score] = (each["score"] for each in before if each["label"] == "koirat")
    assert [each["score"] for each in export["results"]] == [score]


def test_nothing_that_a_second_reviewer_sees_depends_on_the_first(desks, server, project):
    server.decide(server.add(f"{TEXT} Oulussa.", project), "C", finish=True, turku="accept")
    server.until(lambda: "turku" in server.scores(TEXT, project))
    document, twin = server.add(TEXT, project), server.add(TEXT.upper(), project, document_id="2")
    opened = server.call("GET", document, params={"reviewer": "A"})

    def reasons():
        asked = [{"uri": EX + name, "reviewer": "B"} for name in ("dogs", "turku", "tampere")]
        return [server.call("GET", f"{document}/explanation", params=each) for each in asked]

    before = reasons()
    server.decide(document, "A", finish=True, dogs="reject", tampere="accept")
    server.until(lambda: "tampere" in list(server.scores(TEXT, project))[:3])
    assert reasons() == before
    assert server.call("GET", document, params={"reviewer": "B"}) == opened | {"others": ["A"]}
    copied = server.call("GET", twin, params={"reviewer": "B"})["suggestions"]
    assert "Tampere" not in [each["label"] for each in copied]

    # Each row is explained as it stands, also one that only an earlier review brought.
    for rank, row in enumerate(opened["suggestions"], 1):
        why = server.call("GET", f"{document}/explanation", params={"uri": row["uri"]})
        assert (why["status"], why["rank"], why["score"]) == ("suggested", rank, row["score"])
    desk = desks().visit(project)
    desk.page.goto(f"{server.url}/#project={project}&document={opened['id']}")
    expect(desk.page.locator("#about")).to_contain_text("also reviewed by A")
    desk.pick("Turku")
    percent = int(desk.row("Turku").locator(".score").text_content().strip("%"))
    desk.press("w")
    expect(desk.dialog).to_contain_text(f"Why? TurkuSuggested: score {percent / 100:.2f}")
    expect(desk.dialog).to_contain_text("what reviews have taught speaks for it")


def test_a_model_that_has_learned_a_review_gives_no_reasons_until_one_has_finished(
    desks, start, example_indexer, tmp_path
):
    example_indexer.save(tmp_path / "example")
    server = start(model=tmp_path / "example")
    document = server.add(TEXT)
    desk = desks(server).visit("example", "B")
    server.decide(document, "A", finish=True, dogs="reject", tampere="accept")
    lesson = Lesson(Document(TEXT, subjects=(Subject(f"{EX}tampere"),)), [f"{EX}dogs"])
    learn(example_indexer, [lesson]).save(tmp_path / "example")
    server.until(lambda: "Now serving" in server.log)
    desk.pick("koirat")
    desk.press("w")
    expect(desk.dialog).to_contain_text("You can see its reasons when you have finished.")
    server.decide(document, "B", finish=True)
    desk.press("Escape", "w")
    expect(desk.dialog).to_contain_text("came from an earlier model")
