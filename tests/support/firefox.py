"""Debian's Firefox, driven through WebDriver BiDi. Playwright needs a build of its own."""

import contextlib
import itertools
import json
import re
import shutil
import subprocess
import time

_PREFERENCES = {
    # Without name lookups and without a proxy, pages cannot reach other hosts.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "ui.prefersReducedMotion": 1,  # searches then show their end at once
}
_TIMEOUT_S = 60  # the server may compile before it answers


def find():
    """The path of the Firefox on PATH, or None if there is none."""
    return shutil.which("firefox-esr") or shutil.which("firefox")


@contextlib.contextmanager
def launch(profile_dir):
    """Run a headless Firefox for the length of a `with` block, which gets a `Tab`."""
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
            address = _wait_for(lambda: re.search(r"ws://\S+", log.read_text()), "Firefox")[0]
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
        """Send a BiDi command and return its result. Events that arrive meanwhile are recorded."""
        command_id = next(self._ids)
        self._socket.send(json.dumps({"id": command_id, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(_TIMEOUT_S))).get("id") != command_id:
            if message["method"] == "network.beforeRequestSent":
                self.requests.append(message["params"]["request"]["url"])
            elif message["params"]["type"] == "javascript":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def open(self, url, width, height):
        size = {"width": width, "height": height}
        self.send("browsingContext.setViewport", context=self.context, viewport=size)
        # The blank page forces a load even if only the fragment of the URL has changed.
        for page in ("about:blank", url):
            self.send("browsingContext.navigate", context=self.context, url=page, wait="complete")

    def evaluate(self, expression):
        """The value of a JavaScript expression, as far as JSON can hold it."""
        reply = self.send(
            "script.evaluate",
            expression=f"JSON.stringify(({expression}) ?? null)",
            target={"context": self.context},
            awaitPromise=False,
        )
        assert reply["type"] == "success", reply["exceptionDetails"]["text"]
        return json.loads(reply["result"]["value"])

    def wait_for(self, expression):
        """Wait until a JavaScript expression has a true value, and return that."""
        return _wait_for(lambda: self.evaluate(expression), expression)

    def click(self, selector):
        """Click with the mouse in the middle of the first element that matches."""
        box = self.evaluate(f"document.querySelector({selector!r}).getBoundingClientRect()")
        x, y = round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        moves = [{"type": "pointerMove", "x": x, "y": y}, *presses]
        mouse = {"type": "pointer", "id": "mouse", "actions": moves}
        self.send("input.performActions", context=self.context, actions=[mouse])


def _wait_for(probe, description):
    deadline_s = time.monotonic() + _TIMEOUT_S
    while not (value := probe()):
        assert time.monotonic() < deadline_s, f"Waited in vain for {description}"
        time.sleep(0.05)
    return value
