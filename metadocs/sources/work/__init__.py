"""From an agent's tool calls to its work. Every reader shares these rules, and they do no I/O."""

from metadocs.sources.work.recorder import SeenWork, WorkRecorder

__all__ = ["SeenWork", "WorkRecorder"]
