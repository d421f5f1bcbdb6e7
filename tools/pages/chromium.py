"""Drives Chromium through its DevTools pipe."""

import base64
import json
import os
import select
import subprocess
from typing import Any

from .browser import PATIENCE_SECONDS, Browser

# Chromium reads commands from descriptor 3 and answers on 4.
LAUNCH = 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null'
FLAGS = ["--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-dev-shm-usage",
         "--disable-background-networking", "--disable-component-update", "--disable-sync",
         "--disable-breakpad", "--no-first-run", "--lang=en", "--hide-scrollbars",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]


class Chromium(Browser):
    def __init__(self) -> None:
        super().__init__("chromium")
        command = ["chromium", *FLAGS, f"--user-data-dir={self._profile}", "about:blank"]
        if os.geteuid() == 0:  # Its sandbox refuses to start as root.
            command.append("--no-sandbox")
        self._process = subprocess.Popen(["sh", "-c", LAUNCH, "sh", *command], bufsize=0,
                                         stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                         stderr=subprocess.DEVNULL)
        self._unread = b""
        self._session: dict[str, str] = {}
        tab = self._call("Target.createTarget", url="about:blank")
        self._session = self._call("Target.attachToTarget", **tab, flatten=True)
        for domain in ("Page", "Runtime", "Network"):
            self._call(f"{domain}.enable")

    def resize(self, width: int, height: int) -> None:
        self._call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                   deviceScaleFactor=1, mobile=False)

    def press(self, *keys: str) -> None:
        for key in keys:
            text = "\r" if key == "Enter" else key if len(key) == 1 else ""
            self._call("Input.dispatchKeyEvent", type="keyDown", key=key, text=text)
            self._call("Input.dispatchKeyEvent", type="keyUp", key=key)

    def screenshot(self) -> bytes:
        return base64.b64decode(self._call("Page.captureScreenshot")["data"])

    def _navigate(self, url: str) -> None:
        self._loaded = False
        self._call("Page.navigate", url=url)
        self._wait_until_loaded()

    def _evaluate(self, promise: str) -> str:
        reply = self._call("Runtime.evaluate", expression=promise, awaitPromise=True)
        if "exceptionDetails" in reply:
            raise OSError(f"{promise}: {reply['result'].get('description')}")
        return str(reply["result"]["value"])

    def _click_at(self, x: int, y: int) -> None:
        for kind in ("mousePressed", "mouseReleased"):
            self._call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def _quit(self) -> None:
        self._session = {}
        self._call("Browser.close")

    def _send(self, message: dict[str, Any]) -> None:
        assert self._process.stdin
        self._process.stdin.write(json.dumps({**message, **self._session}).encode() + b"\0")

    def _receive(self) -> Any:
        assert self._process.stdout
        while b"\0" not in self._unread:
            ready, _, _ = select.select([self._process.stdout], [], [], PATIENCE_SECONDS)
            more = self._process.stdout.read(1 << 16) if ready else b""
            if not more:
                self._process.kill()
                raise OSError("Chromium has stopped answering.")
            self._unread += more
        text, _, self._unread = self._unread.partition(b"\0")
        message = json.loads(text)
        event = message.get("method")
        if event == "Runtime.exceptionThrown":
            self.errors.append(str(message["params"]["exceptionDetails"]))
        elif event == "Network.requestWillBeSent":
            self.requests.append(message["params"]["request"]["url"])
        elif event == "Page.loadEventFired":
            self._loaded = True
        return message
