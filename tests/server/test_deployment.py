"""Behind a real nginx, with HTTPS and a path prefix, as the manual sets it up."""

import os
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect

MANUAL = Path(__file__).parents[2] / "docs/deploying.md"
TEXT = "Koira ja kissa leikkivät Helsingissä."
TEMPORARY = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"


def program(name):
    path = os.environ["PATH"] + os.pathsep + "/usr/sbin"
    return shutil.which(name, path=path) or pytest.skip(f"needs {name}")


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@pytest.fixture
def proxied(start, own_blind_test, tmp_path):
    nginx, key, certificate = program("nginx"), tmp_path / "key.pem", tmp_path / "certificate.pem"
    signing = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=127.0.0.1"
    files = "-keyout", key, "-out", certificate
    subprocess.run([program("openssl"), *signing.split(), *files], check=True, capture_output=True)
    with socket.socket() as reserved:  # so that nothing takes the port before nginx does
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        public = f"https://{address}/subjects"
        server = start("--public-url", public, "--blind-test", own_blind_test.folder)
        server.public = public
        location = re.search(r"```nginx\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1]
        (tmp_path / "nginx.conf").write_text(
            f"""daemon off; master_process off; pid nginx.pid; events {{}}
            http {{
                access_log off; {" ".join(f"{name}_temp_path {name};" for name in TEMPORARY)}
                server {{
                    listen {address} ssl reuseport;
                    ssl_certificate {certificate}; ssl_certificate_key {key};
                    {location.replace("http://127.0.0.1:5000", server.url)}
                }}
            }}"""
        )
        command = [nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "nginx.log"]
        with running(command) as proxy:
            server.until(lambda: (tmp_path / "nginx.pid").exists() or proxy.poll() is not None)
            assert proxy.poll() is None, (tmp_path / "nginx.log").read_text()
            yield server


def test_chromium(desks, proxied):
    desk = desks(proxied, ignore_https_errors=True)
    page = desk.page
    assert proxied.link == f"{proxied.public}/#token={proxied.token}"
    desk.visit("example", "A", base=proxied.public)
    upload = {"name": "a.txt", "mimeType": "", "buffer": TEXT.encode() + b" " * 1_500_000}
    page.locator("#files").set_input_files(upload)
    desk.button("Accept: koirat").click()
    desk.press("f")
    desk.button("Export").click()
    page.get_by_label("Format").select_option(".csv")
    with page.expect_download() as download:
        desk.button("Download").click()
    assert "koirat" in download.value.path().read_text("utf-8")

    api = desks(proxied, still=False, ignore_https_errors=True).page
    api.goto(f"{proxied.public}/v1/ui/")
    api.locator(".opblock-summary-path[data-path='/health']").click()
    api.get_by_role("button", name="Execute").click()
    expect(api.locator(".live-responses-table")).to_contain_text('"ok"')

    desk.press("z")
    desk.saved()
    expect(desk.selected).to_be_visible()
    proxied.stop()  # nginx now answers 502
    desk.pause()
    desk.press("r")
    expect(desk.trouble).to_contain_text("cannot be reached. Unsaved changes: 1.")


@pytest.fixture
def firefox(tmp_path, server):
    """Playwright drives only its own build, so this one is driven by Marionette."""
    from marionette_driver.marionette import Marionette

    profile = tmp_path / "firefox"
    profile.mkdir()
    preferences = {"marionette.port": 0, "intl.accept_languages": '"en"', "network.proxy.type": 0}
    lines = (f'user_pref("{name}", {value});\n' for name, value in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program("firefox-esr"), "--headless", "--marionette", "--profile", profile]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with running(command, env={**os.environ, "HOME": str(profile)}, **quiet):
        port = profile / "MarionetteActivePort"
        server.until(lambda: port.exists() and port.read_text())
        driver = Marionette(port=int(port.read_text()), socket_timeout=120)
        driver.start_session({"acceptInsecureCerts": True})
        yield driver
        with suppress(OSError):
            driver.delete_session()


def test_firefox(firefox, proxied, own_blind_test):
    def shows(selector, text=""):
        script = """return [...document.querySelectorAll(arguments[0])].some(
            (node) => node.checkVisibility() && node.textContent.includes(arguments[1]))"""
        proxied.until(lambda: firefox.execute_script(script, [selector, text]))

    def press(keys):
        firefox.actions.sequence("key", "keyboard").send_keys(
            keys.replace("\n", "\ue007")
        ).perform()

    document = proxied.add(TEXT)
    firefox.navigate(proxied.link)
    shows("dialog input")
    press("A\n")
    shows("#subjects li.current")
    firefox.find_element("css selector", "[aria-label='Accept: koirat']").click()
    press("/Tampereella\n")
    shows("#subjects li.accept", "Tampere")
    press("\ue00cw")  # Escape, and why not
    shows("dialog", "Tampere")
    press("\ue00cf")
    shows("#undo-finish")
    assert proxied.review(document, "A") == ({"koirat": "accept", "Tampere": "accept"}, True)
    firefox.go_back()
    shows("#reopen")
    firefox.find_element("id", "open-export").click()
    shows("dialog", "Accepted subjects")
    assert firefox.execute_script("return document.querySelector('#failure').hidden")

    firefox.navigate(proxied.raters["A"])
    shows("fieldset.current")
    press("2\ue0153")  # with Down between
    shows("fieldset.skipped")
    shows("body[data-unsaved='0']")
    assert [item.rating for item in own_blind_test.sheet("A")[0].items][:3] == [2, None, 3]
