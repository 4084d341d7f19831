"""A command in a real terminal, and a person who reads it and types."""

import fcntl
import os
import pty
import re
import select
import signal
import termios
from contextlib import suppress

from tests.support.world import wait_until

# Colours, and the cursor moves of a progress bar.
_CONTROLS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
CTRL_C, CTRL_D = "\x03", "\x04"


def _let_ctrl_c_interrupt():
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    # A shell's background job starts with SIGINT ignored.
    signal.signal(signal.SIGINT, signal.SIG_DFL)


class Terminal:
    def __init__(self, world, *arguments, columns=80, **streams):
        self._ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (24, columns))
        self._process = world.start(
            *arguments,
            **dict.fromkeys(("stdin", "stdout", "stderr"), theirs) | streams,
            start_new_session=True,
            preexec_fn=_let_ctrl_c_interrupt,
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
        self._wait_for(question, ending="]: ")
        self.type(keys)

    def press(self, choices, key):
        """The same, where a single key answers. One that is sent too early is thrown away."""
        self._wait_for(choices, ending=f"{choices} ")
        wait_until(lambda: not termios.tcgetattr(self._ours)[3] & termios.ICANON)
        self.type(key)

    def type(self, keys):
        os.write(self._ours, keys.encode())

    def finish(self, code=0):
        while self._read():
            pass
        assert code in (None, self._process.wait()), self.screen
        return self.words

    def _wait_for(self, question, ending):
        while self._answered == self.screen or not self.screen.endswith(ending):
            assert self._read(), f"It ended without asking {question!r}:\n{self.screen}"
        assert question in self.screen.rpartition("\n")[2], self.screen
        self._answered = self.screen

    def _read(self):
        assert select.select([self._ours], [], [], 120)[0], f"It is waiting:\n{self.screen}"
        with suppress(OSError):
            self._printed += (chunk := os.read(self._ours, 4096))
            return chunk
        return b""


def on_a_terminal(world, *arguments, columns=80):
    """The screen of a command that asks nothing."""
    with Terminal(world, *arguments, columns=columns) as terminal:
        terminal.finish(code=None)
    return terminal.screen
