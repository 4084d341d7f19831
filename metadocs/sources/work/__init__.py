"""From an agent's tool calls to its work. Every reader shares these rules, and they do no I/O."""

from metadocs.sources.work.common_tools import exit_code_in, take_finished_call
from metadocs.sources.work.recorder import SeenWork, WorkRecorder

__all__ = ["SeenWork", "WorkRecorder", "exit_code_in", "take_finished_call"]
