"""One tiny call about a trivial dialogue, which shows whether an engine works."""

from metadocs.base import clock
from metadocs.base.database import Database
from metadocs.base.usage import Usage
from metadocs.config import Config
from metadocs.distill.dialogue import Turn
from metadocs.distill.prompt import build_request
from metadocs.distill.protocol import parse_reply
from metadocs.engines import Engine, Unanswered
from metadocs.entries.project import Project
from metadocs.index import ledger
from metadocs.scanner import Scanner


def try_engine(db: Database, engine: Engine, config: Config) -> Usage:
    """Raises ProtocolError, Unanswered or EngineDown. Nothing in the reply is applied."""
    hello = Turn(1, True, "user", clock.today(), "Good morning.", "", "")
    request = build_request(Project("", "example"), [[hello]], config.topics, Scanner())
    try:
        reply = engine.complete(request.prompt)
    except Unanswered as unanswered:
        ledger.record_call(db, config.engine, unanswered.usage)
        raise
    ledger.record_call(db, config.engine, reply.usage)
    parse_reply(reply.text, request.tag, {})
    return reply.usage
