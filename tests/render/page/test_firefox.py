"""One page in Firefox, which is driven through Marionette, its own protocol for tests."""

import base64
import json
import os
import shutil
import socket
import subprocess
import time

import pytest

pytestmark = pytest.mark.browser

PREFERENCES = {
    "marionette.port": 0,  # Firefox chooses a free port, and writes it in the profile.
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.trr.mode": 5,
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.update.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "services.settings.server": "data:,",
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
}


class Marionette:
    """Each message is its length in bytes, a colon, and JSON."""

    def __init__(self, stream):
        self.stream = stream
        self.receive()
        self.send("NewSession")

    def receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, answer = self.receive()
        assert error is None
        return answer.get("value")

    def run(self, script):
        return self.send("ExecuteScript", script=script, args=[])


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which("firefox-esr")
    if program is None:
        pytest.skip("install firefox-esr to test the page in Firefox")
    (profile := tmp_path / "profile").mkdir()
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    # A release build heeds services.settings.server only with this variable.
    variables = os.environ | {"HOME": str(tmp_path), "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(
        command, env=variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            port, deadline = profile / "MarionetteActivePort", time.monotonic() + 120
            while not (port.exists() and port.read_text()):
                assert process.poll() is None, "Firefox ended"
                assert time.monotonic() < deadline, "Firefox did not start"
                time.sleep(0.2)
            address = ("127.0.0.1", int(port.read_text()))
            with socket.create_connection(address, timeout=120) as link, link.makefile("rwb") as stream:
                yield Marionette(stream)
        finally:
            process.terminate()


def test_a_page_reads_in_firefox_and_prints_with_its_folded_tables(
    firefox, awkward, text_faults, printed, tmp_path
):
    (path := tmp_path / "page.html").write_text(awkward.html("every section"), "utf-8")
    firefox.send("Navigate", url=path.as_uri())
    assert firefox.run("return document.querySelectorAll('.sy-of-slices th button').length") == 4

    folded = firefox.run(
        """return [...document.querySelectorAll("details:not([open]) .sy-of-metrics td:nth-child(3)")]
            .map(cell => cell.textContent.split(" ")[0])"""
    )
    text = " ".join(printed(base64.b64decode(firefox.send("Print", page={"width": 21, "height": 29.7}))))
    assert len(folded) > 10
    assert [value for value in folded if value not in text] == []
    assert "Lowest score" in text

    firefox.run("for (const folded of document.querySelectorAll('details')) folded.open = true")
    # A window cannot be as narrow as a phone, but the layout depends only on the width of the body.
    for width in (1100, 375):
        firefox.run(f"document.body.style.width = '{width}px'")
        assert firefox.run(f"return ({text_faults})()") == []
