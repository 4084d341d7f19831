"""The words that an entry rests on. Apart from `Entry`, which is too slow for a hook to load."""

from dataclasses import dataclass, field

# The first release knows a receipt only if its session is one word, so a name is joined to that.
JOINER = "·"


@dataclass(frozen=True)
class Receipt:
    quote: str | None
    role: str
    agent: str
    session: str | None
    date: str
    # Whose session it was. Only a team's files say so, where they do not have the quote.
    who: str = field(default="", compare=False)

    @property
    def signed_session(self) -> str:
        return JOINER.join([self.session, *self.who.split()]) if self.session else ""

    def render(self) -> str:
        from metadocs.entries import markdown

        words = f'"{markdown.escape_line(self.quote)}" ' if self.quote else ""
        source = " ".join(filter(None, (self.agent, self.signed_session)))
        return f"> {words}({self.role}, {source}, {self.date})"
