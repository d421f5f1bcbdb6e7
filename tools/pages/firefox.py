"""Drives Firefox through WebDriver BiDi, which it speaks on a WebSocket with no driver."""

import base64
import json
import os
import re
import select
import socket
import struct
import subprocess
from pathlib import Path
from typing import Any

from .browser import PATIENCE_SECONDS, Browser

# Under remote control Firefox turns off most of its own traffic. These turn off the rest.
PREFERENCES = {
    "network.dns.disabled": True, "network.proxy.type": 0, "app.update.auto": False,
    "network.captive-portal-service.enabled": False, "network.connectivity-service.enabled": False,
    "toolkit.telemetry.enabled": False, "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False, "app.normandy.enabled": False,
    "extensions.update.enabled": False, "intl.accept_languages": "en",
    "fission.autostart": False, "dom.ipc.processPrelaunch.enabled": False,  # Fewer processes.
}
KEYS = {"Tab": "\ue004", "Enter": "\ue006", "End": "\ue010", "Home": "\ue011",
        "ArrowLeft": "\ue012", "ArrowUp": "\ue013", "ArrowRight": "\ue014", "ArrowDown": "\ue015"}


class WebSocket:
    """As much of RFC 6455 as Firefox's server uses: one frame for each text."""

    def __init__(self, port: int, path: str) -> None:
        with socket.create_connection(("127.0.0.1", port), PATIENCE_SECONDS) as connection:
            self._stream = connection.makefile("rwb")
        key = base64.b64encode(os.urandom(16)).decode()
        self._write(f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nUpgrade: websocket\r\n"
                    f"Connection: Upgrade\r\nSec-WebSocket-Key: {key}\r\n"
                    "Sec-WebSocket-Version: 13\r\n\r\n".encode())
        answer = list(iter(lambda: self._stream.readline().strip(), b""))
        if b" 101 " not in b"".join(answer[:1]):
            raise OSError(f"Firefox refused the connection: {answer}")

    def send(self, text: bytes) -> None:
        size, mask = len(text), os.urandom(4)
        length = (struct.pack(">B", 0x80 | size) if size < 126 else
                  struct.pack(">BH", 0xfe, size) if size < 1 << 16 else
                  struct.pack(">BQ", 0xff, size))
        masked = bytes(byte ^ mask[index % 4] for index, byte in enumerate(text))
        self._write(b"\x81" + length + mask + masked)

    def receive(self) -> bytes:
        _, size = self._stream.read(2)
        if size >= 126:
            size = int.from_bytes(self._stream.read(2 if size == 126 else 8), "big")
        return self._stream.read(size)

    def close(self) -> None:
        self._stream.close()

    def _write(self, data: bytes) -> None:
        self._stream.write(data)
        self._stream.flush()


class Firefox(Browser):
    def __init__(self) -> None:
        super().__init__("firefox-esr")
        Path(self._profile, "user.js").write_text("".join(
            f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items()))
        self._process = subprocess.Popen(
            ["firefox-esr", "--headless", "--no-remote", "--remote-debugging-port=0",
             "--profile", self._profile], bufsize=0, stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env={**os.environ, "HOME": self._profile, "MOZ_CRASHREPORTER_DISABLE": "1"})
        try:
            self._socket = WebSocket(self._port(), "/session")
            self._call("session.new", capabilities={})
        except BaseException:
            self._process.kill()
            raise
        self._tab = self._call("browsingContext.create", type="tab")["context"]
        self._call("session.subscribe", contexts=[self._tab],
                   events=["log.entryAdded", "network.beforeRequestSent", "browsingContext.load"])

    def resize(self, width: int, height: int) -> None:
        self._call("browsingContext.setViewport", context=self._tab,
                   viewport={"width": width, "height": height})

    def press(self, *keys: str) -> None:
        self._perform("key", [{"type": kind, "value": KEYS.get(key, key)}
                              for key in keys for kind in ("keyDown", "keyUp")])

    def screenshot(self) -> bytes:
        shot = self._call("browsingContext.captureScreenshot", context=self._tab)
        return base64.b64decode(shot["data"])

    def _port(self) -> int:
        said = self._process.stderr
        assert said
        while select.select([said], [], [], PATIENCE_SECONDS)[0] and (line := said.readline()):
            if listening := re.search(rb"listening on ws://127.0.0.1:(\d+)", line):
                said.close()  # Nobody reads the rest, and a full pipe would stop Firefox.
                return int(listening[1])
        raise OSError("Firefox did not start.")

    def _navigate(self, url: str) -> None:
        self._call("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def _evaluate(self, promise: str) -> str:
        reply = self._call("script.evaluate", expression=promise, awaitPromise=True,
                           target={"context": self._tab})
        if "exceptionDetails" in reply:
            raise OSError(f"{promise}: {reply['exceptionDetails']['text']}")
        return str(reply["result"]["value"])

    def _click_at(self, x: int, y: int) -> None:
        self._perform("pointer", [{"type": "pointerMove", "x": x, "y": y},
                                  {"type": "pointerDown", "button": 0},
                                  {"type": "pointerUp", "button": 0}])

    def _perform(self, device: str, actions: list[dict[str, Any]]) -> None:
        self._call("input.performActions", context=self._tab,
                   actions=[{"type": device, "id": device, "actions": actions}])

    def _quit(self) -> None:
        self._call("browser.close")
        self._socket.close()

    def _send(self, message: dict[str, Any]) -> None:
        self._socket.send(json.dumps(message).encode())

    def _receive(self) -> Any:
        message = json.loads(self._socket.receive())
        event = message.get("method")
        if event == "log.entryAdded" and message["params"]["type"] == "javascript":
            self.errors.append(message["params"]["text"])
        elif event == "network.beforeRequestSent":
            self.requests.append(message["params"]["request"]["url"])
        elif event == "browsingContext.load":
            self._loaded = True
        return message
