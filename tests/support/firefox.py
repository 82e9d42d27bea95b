"""A real Firefox, driven over WebDriver BiDi. Playwright can only drive a build of its own."""

import json
import re
import subprocess
from base64 import b64decode
from contextlib import contextmanager

from websockets.sync.client import connect


class Firefox:
    def __init__(self, socket):
        self._socket, self._id = socket, 0
        self.errors = []
        self._call("session.new", capabilities={})
        self._call("session.subscribe", events=["log.entryAdded"])
        self._tab = self._call("browsingContext.create", type="tab")["context"]

    def open(self, url):
        for address in ("about:blank", url):  # a change of fragment alone loads nothing
            self._call("browsingContext.navigate", context=self._tab, url=address, wait="complete")

    def evaluate(self, expression):
        """As if the user had just clicked, which copying needs."""
        options = {"target": {"context": self._tab}, "awaitPromise": True, "userActivation": True}
        outcome = self._call("script.evaluate", expression=expression, **options)
        assert outcome["type"] == "success", outcome
        return outcome["result"].get("value")

    def pdf(self):
        return b64decode(self._call("browsingContext.print", context=self._tab, background=True)["data"])

    def _call(self, method, **params):
        self._id += 1
        self._socket.send(json.dumps({"id": self._id, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(timeout=120))).get("id") != self._id:
            if message["params"].get("level") == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]


@contextmanager
def firefox(program, profile, downloads):
    """It calls its maker's servers when it starts, so run this where there is only a loopback interface."""
    preferences = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "dom.events.testing.asyncClipboard": True,  # lets a script read the clipboard back
        "layout.css.prefers-color-scheme.content-override": 0,  # dark
    }
    profile.mkdir()
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line)))
            with connect(f"{address}/session", max_size=None, proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()
