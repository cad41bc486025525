"""Debian's Firefox, driven through WebDriver BiDi. Playwright needs a build of its own."""

import contextlib
import itertools
import json
import re
import shutil
import subprocess
import time

_PREFERENCES = {
    "network.dns.disabled": True,  # with the next, it is never let off this machine
    "network.proxy.type": 0,
    "ui.prefersReducedMotion": 1,  # searches then show their end at once
}
_PATIENCE_S = 60  # the server may compile before it answers


def find():
    return shutil.which("firefox-esr") or shutil.which("firefox")


@contextlib.contextmanager
def launch(profile_dir):
    from websockets.sync.client import connect

    lines = (f'user_pref("{name}", {json.dumps(value)});' for name, value in _PREFERENCES.items())
    (profile_dir / "user.js").write_text("\n".join(lines))
    options = ["--headless", "--no-remote", "--remote-debugging-port=0", "--profile", profile_dir]
    log = profile_dir / "log.txt"
    with (
        log.open("w") as stream,
        subprocess.Popen([find(), *options], stdout=stream, stderr=stream) as process,
    ):
        try:
            address = _awaited(lambda: re.search(r"ws://\S+", log.read_text()), "Firefox")[0]
            with connect(f"{address}/session", max_size=None, proxy=None) as socket:
                yield Tab(socket)
        finally:
            process.terminate()


class Tab:
    """`errors` lists the page's uncaught exceptions, and `requests` the URLs that it asked for."""

    def __init__(self, socket):
        self._socket, self._ids = socket, itertools.count()
        self.errors, self.requests = [], []
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.create", type="tab")["context"]
        events = ["log.entryAdded", "network.beforeRequestSent"]
        self.send("session.subscribe", events=events, contexts=[self.context])

    def send(self, method, **params):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(_PATIENCE_S))).get("id") != number:
            if message["method"] == "network.beforeRequestSent":
                self.requests.append(message["params"]["request"]["url"])
            elif message["params"]["type"] == "javascript":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def open(self, url, width, height):
        size = {"width": width, "height": height}
        self.send("browsingContext.setViewport", context=self.context, viewport=size)
        for page in ("about:blank", url):  # or a URL that differs only after its # would not load
            self.send("browsingContext.navigate", context=self.context, url=page, wait="complete")

    def evaluate(self, expression):
        """Its value, as far as JSON can hold it."""
        reply = self.send(
            "script.evaluate",
            expression=f"JSON.stringify(({expression}) ?? null)",
            target={"context": self.context},
            awaitPromise=False,
        )
        assert reply["type"] == "success", reply["exceptionDetails"]["text"]
        return json.loads(reply["result"]["value"])

    def wait_for(self, expression):
        return _awaited(lambda: self.evaluate(expression), expression)

    def click(self, selector):
        """With the mouse, in the middle of the first element that matches."""
        box = self.evaluate(f"document.querySelector({selector!r}).getBoundingClientRect()")
        x, y = round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        moves = [{"type": "pointerMove", "x": x, "y": y}, *presses]
        mouse = {"type": "pointer", "id": "mouse", "actions": moves}
        self.send("input.performActions", context=self.context, actions=[mouse])


def _awaited(probe, what):
    deadline_s = time.monotonic() + _PATIENCE_S
    while not (found := probe()):
        assert time.monotonic() < deadline_s, f"Waited in vain for {what}"
        time.sleep(0.05)
    return found
