"""The words that an entry rests on. Apart from `Entry`, which is too slow for a hook to load."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Receipt:
    quote: str | None
    role: str
    agent: str
    session: str | None
    date: str

    def render(self) -> str:
        from metadocs.entries import markdown

        words = f'"{markdown.escape_line(self.quote)}" ' if self.quote else ""
        source = " ".join(filter(None, (self.agent, self.session)))
        return f"> {words}({self.role}, {source}, {self.date})"
