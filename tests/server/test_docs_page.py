"""/docs, used as a newcomer would."""

# Three need a file or a document to erase, and the view leads to the concept's own site.
LEFT_OUT = "suggest_file", "add_files", "remove_document", "view_reconcile"

# In the page, as driving it from outside takes several times as long.
TRY = """async (name) => {
    const block = () => document.querySelector(`.opblock[id$='-${name}']`);
    const appeared = async (selector) => {
        for (let tries = 0; tries < 3000 && !block().querySelector(selector); tries++) {
            await new Promise((resolve) => setTimeout(resolve, 20));
        }
        return block().querySelector(selector);
    };
    (await appeared(".opblock-summary-control")).click();
    await appeared(".responses-table");  // by which time the examples are filled in
    (await appeared("button.execute")).click();
    const status = ".live-responses-table .response .response-col_status, .validation-errors";
    const { textContent } = await appeared(status);
    (await appeared(".opblock-summary-control")).click();
    return textContent;
}"""


def test_every_example_runs_as_offered(desks, start, own_blind_test):
    server = start("--allow-learn", "--blind-test", own_blind_test.folder)
    page = desks(server, still=False).page
    page.goto(f"{server.url}/docs")
    page.get_by_role("button", name="Authorize").first.click()
    secrets = {"Token": server.token, "Rater": server.raters["A"].partition("#")[2]}
    for name, secret in secrets.items():
        form = page.locator(".auth-container").filter(has=page.locator("code", has_text=name))
        form.locator("input").fill(secret)
        form.locator("input").press("Enter")
    page.get_by_role("button", name="Close").first.click()

    paths = server.call("GET", "/openapi.json")["paths"].values()
    names = [operation["operationId"] for path in paths for operation in path.values()]
    statuses = {name: page.evaluate(TRY, name) for name in names if not name.startswith(LEFT_OUT)}
    assert len(statuses) >= 30
    assert {name: status for name, status in statuses.items() if status[:2] != "20"} == {}
