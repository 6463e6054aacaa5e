"""varve on a pseudo-terminal, as a person meets it."""

import os
import pty
import select
import subprocess
from typing import Self

from harness import settings
from harness.databases import TIMEOUT_SECONDS
from harness.project import Project, require


class Terminal:
    """Use it in a `with` statement, which ends the process."""

    def __init__(
        self, project: Project, *arguments: str, env: dict[str, str] | None = None, program: str = ""
    ) -> None:
        self.screen = ""
        self._seen = 0
        self._keyboard, device = pty.openpty()
        self.process = subprocess.Popen(
            [program or settings.binary(), *arguments],
            cwd=project.root,
            env=project.env | {"TERM": "xterm"} | (env or {}),
            stdin=device,
            stdout=device,
            stderr=device,
        )
        os.close(device)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self._keyboard)

    def expect(self, text: str) -> None:
        """Waits until `text` appears after what was last expected."""
        while (found := self.screen.find(text, self._seen)) < 0:
            require(self._read(), f"{text!r} never appeared:\n{self.screen}")
        self._seen = found + len(text)

    def type(self, keys: str) -> None:
        os.write(self._keyboard, keys.encode())

    def finish(self) -> int:
        while self._read():
            pass
        return self.process.wait(TIMEOUT_SECONDS)

    def _read(self) -> bool:
        require(select.select([self._keyboard], [], [], TIMEOUT_SECONDS)[0], f"varve hangs:\n{self.screen}")
        try:
            self.screen += os.read(self._keyboard, 65536).decode(errors="replace")
        except OSError:  # How Linux tells that the other end has closed.
            return False
        return True
