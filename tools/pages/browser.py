"""What the tests do with a headless browser: they use a real mouse and real keys."""

import json
import shutil
import subprocess
import tempfile
from abc import ABC, abstractmethod
from typing import Any

PATIENCE_SECONDS = 60


class Browser(ABC):
    """It can reach files and 127.0.0.1, and no other host."""

    _process: "subprocess.Popen[bytes]"

    def __init__(self, program: str) -> None:
        if not shutil.which(program):
            raise OSError(f"{program} is not installed: sudo apt install {program}")
        self._profile = tempfile.mkdtemp()
        self._sent = 0
        self._loaded = False
        self.errors: list[str] = []  # what the pages threw
        self.requests: list[str] = []  # the addresses that they asked for

    def close(self) -> None:
        try:
            self._quit()
            self._process.communicate(timeout=PATIENCE_SECONDS)
        finally:
            self._process.kill()
            shutil.rmtree(self._profile, ignore_errors=True)  # Its helpers may still be writing.

    def open(self, url: str) -> None:
        for address in ("about:blank", url):  # Afresh, even if only the part after # differs.
            self._navigate(address)

    def evaluate(self, script: str) -> Any:
        """The value of the script's last statement, or of the promise that it is."""
        return json.loads(self._evaluate(f"""Promise.resolve((0, eval)({json.dumps(script)}))
            .then((value) => JSON.stringify(value ?? null))"""))

    def click(self, selector: str) -> None:
        self._click_at(*self.evaluate(f"""
            const element = document.querySelector({json.dumps(selector)});
            element.scrollIntoView({{block: "nearest", behavior: "instant"}});
            const box = element.getClientRects()[0];
            [box.x + box.width / 2, box.y + box.height / 2].map(Math.round)"""))

    def follow(self, selector: str) -> None:
        """Clicks a link to another page, and waits until that has loaded."""
        self._loaded = False
        self.click(selector)
        self._wait_until_loaded()

    def _wait_until_loaded(self) -> None:
        while not self._loaded:
            self._receive()

    def _call(self, method: str, **params: Any) -> Any:
        self._sent += 1
        self._send({"id": self._sent, "method": method, "params": params})
        while (reply := self._receive()).get("id") != self._sent:
            pass
        if "error" in reply:
            raise OSError(f"{method}: {reply}")
        return reply["result"]

    @abstractmethod
    def resize(self, width: int, height: int) -> None: ...

    @abstractmethod
    def press(self, *keys: str) -> None:
        """Each is a character, or a name such as Enter or ArrowLeft."""

    @abstractmethod
    def screenshot(self) -> bytes: ...

    @abstractmethod
    def _navigate(self, url: str) -> None: ...

    @abstractmethod
    def _evaluate(self, promise: str) -> str: ...

    @abstractmethod
    def _click_at(self, x: int, y: int) -> None: ...

    @abstractmethod
    def _quit(self) -> None: ...

    @abstractmethod
    def _send(self, message: dict[str, Any]) -> None: ...

    @abstractmethod
    def _receive(self) -> Any:
        """The next message. It notes an error, a request or a loaded page on the way."""
