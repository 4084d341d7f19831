"""Typing to an agent as a person does, in tmux."""

import time
from contextlib import contextmanager

from tests.support.recording import shop_script as said
from tests.support.recording.shop_script import wait_for


class TmuxTerminal:
    """`replies` is what the mock has yet to say."""

    def __init__(self, home, replies):
        self._home, self.replies = home, replies

    def tmux(self, *arguments):
        return self._home.run("tmux", "-S", self._home.path / "tmux", *arguments)

    def see(self, text):
        try:
            wait_for(lambda: text in self.tmux("capture-pane", "-p"))
        except AssertionError as error:
            error.add_note(f"No {text!r} in:\n{self.tmux('capture-pane', '-p')}")
            raise
        time.sleep(2)

    def press(self, *keys):
        for key in keys:
            self.tmux("send-keys", key)
            time.sleep(1)

    def type(self, text, *replies):
        self.replies += replies
        # Until the field shows some text, a question mark is taken as a call for help.
        for piece in (text[0], text[1:]):
            self.tmux("send-keys", "-l", piece)
            time.sleep(1)
        self.see(text[-12:])
        self.press("Enter")

    def answer_in_own_words(self):
        """The script's question, whose field for that is below its two choices."""
        self.see(said.CHOICES[1])
        self.press("Down", "Down")
        self.type(said.TYPED_ANSWER)
        self.see(said.FIXED[-20:])


@contextmanager
def started(home, replies, ready, *command):
    terminal = TmuxTerminal(home, replies)
    terminal.tmux("new-session", "-d", "-x", "140", "-y", "120", *command)
    try:
        terminal.see(ready)
        yield terminal
    finally:
        terminal.tmux("kill-server")
        time.sleep(2)
