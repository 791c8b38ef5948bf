"""/docs, used as a newcomer would."""

from playwright.sync_api import expect

# These need what no example can hold: a file, or the number of a document to erase.
INCOMPLETE = "suggest_file", "add_files", "remove_document"


def test_every_example_runs_as_offered(desks, start, own_blind_test):
    server = start("--allow-learn", "--blind-test", own_blind_test.folder)
    page = desks(server).page
    # A concept's view leads to the concept's own site, which a test must not visit.
    view = "view_reconcile"
    page.goto(f"{server.url}/docs")
    page.get_by_role("button", name="Authorize").first.click()
    secrets = {"Token": server.token, "Rater": server.raters["A"].partition("#")[2]}
    for name, secret in secrets.items():
        form = page.locator(".auth-container").filter(has=page.locator("code", has_text=name))
        form.locator("input").fill(secret)
        form.locator("input").press("Enter")
    page.get_by_role("button", name="Close").first.click()

    statuses = {}
    for operations in server.call("GET", "/openapi.json")["paths"].values():
        for name in (operation["operationId"] for operation in operations.values()):
            if name.startswith((*INCOMPLETE, view)):
                continue
            block = page.locator(f".opblock[id$='-{name}']").first
            block.locator(".opblock-summary-control").dispatch_event("click")
            with page.expect_response(lambda each: each.request.resource_type == "fetch") as answer:
                block.locator("button.execute").dispatch_event("click")
            statuses[name] = answer.value.status
            block.locator(".opblock-summary-control").dispatch_event("click")
            expect(block.locator("button.execute")).to_have_count(0)
    assert len(statuses) >= 30
    assert {name: status for name, status in statuses.items() if status >= 300} == {}
