"""Giving entries back: search, the brief, and how far each entry can be trusted.

What an agent may read goes through `Outlet`. `ask` is for the person's own views.
Hooks call this at every prompt. While the cache is current it loads only cheap modules and starts
no process, so whatever is slow to import is imported where it is needed.
"""

from metadocs.recall.hit import Freshness, Hit
from metadocs.recall.outlet import PAUSED, Outlet
from metadocs.recall.recall import Recall, ask, open_recall
from metadocs.recall.selection import OWN, PERSONAL, Filters

__all__ = [
    "OWN",
    "PAUSED",
    "PERSONAL",
    "Filters",
    "Freshness",
    "Hit",
    "Outlet",
    "Recall",
    "ask",
    "open_recall",
]
