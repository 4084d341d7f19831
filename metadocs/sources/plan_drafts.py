"""Some agents write a plan to a file, and then ask for approval without repeating it."""

from os.path import basename


class PlanDrafts:
    """Follows those writes, since the file may have changed or gone by the time it is read."""

    def __init__(self) -> None:
        self._texts: dict[str, str] = {}
        self._latest = ""

    def write(self, path: str, text: str) -> None:
        self._latest = basename(path)
        self._texts[self._latest] = text

    def edit(self, path: str, old: str, new: str, everywhere: bool) -> None:
        if old and (text := self.text(path)):
            self.write(path, text.replace(old, new, -1 if everywhere else 1))

    def text(self, path: str = "") -> str:
        """Of the latest one, if no path is given."""
        return self._texts.get(basename(path) or self._latest, "")
