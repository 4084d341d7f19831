"""A command in a real terminal, and a person who reads it and types."""

import fcntl
import os
import pty
import re
import select
import termios
from contextlib import suppress

# Colours, and the cursor moves of a progress bar.
_CONTROLS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
CTRL_C, CTRL_D = "\x03", "\x04"


class Terminal:
    def __init__(self, world, *arguments, columns=80):
        self._ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (24, columns))
        self._process = world.start(
            *arguments,
            **dict.fromkeys(("stdin", "stdout", "stderr"), theirs),
            start_new_session=True,
            # So that Ctrl-C is a signal.
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(theirs)
        self._printed, self._answered = b"", ""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        os.close(self._ours)

    @property
    def screen(self):
        return _CONTROLS.sub("", self._printed.decode(errors="replace")).replace("\r\n", "\n")

    @property
    def words(self):
        """The screen, whatever the wrapping."""
        return " ".join(self.screen.split())

    def answer(self, question, keys="\n"):
        """Wait for the next question, which must be that one, and type."""
        while self._answered == self.screen or not self.screen.endswith("]: "):
            assert self._read(), f"It ended without asking {question!r}:\n{self.screen}"
        assert question in self.screen.rpartition("\n")[2], self.screen
        self._answered = self.screen
        self.type(keys)

    def type(self, keys):
        os.write(self._ours, keys.encode())

    def finish(self, code=0):
        while self._read():
            pass
        assert code in (None, self._process.wait()), self.screen
        return self.words

    def _read(self):
        assert select.select([self._ours], [], [], 120)[0], f"It is waiting:\n{self.screen}"
        with suppress(OSError):
            self._printed += (chunk := os.read(self._ours, 4096))
            return chunk
        return b""
