"""What a project is, in the session index and in the memory repo alike."""

import re
import unicodedata
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from metadocs.base.errors import Failure
from metadocs.base.spelling import closest
from metadocs.base.text import digest, one_line, shorten

_RESERVED = frozenset({"topics", "user", "readme", "git", "all", "con", "prn", "aux", "nul"})
_LABEL_CHARS = 48
# The alias of a team's project that has only a name, so that no checkout here is taken for it.
NO_CHECKOUT = "named:"


@dataclass(frozen=True, order=True)
class Former:
    """A name that a project had, or with another id a project that was merged into it."""

    label: str
    id: str


@dataclass(frozen=True)
class Project:
    id: str
    # Its folder in the memory repo, and its name in commands.
    label: str
    # `remote:host/path` and `root:<first commit>`. Local paths stay in the session index.
    aliases: tuple[str, ...] = ()
    former: tuple[Former, ...] = ()

    @property
    def absorbed(self) -> set[str]:
        """The ids of the projects that were merged into it."""
        return {one.id for one in self.former} - {self.id}

    def is_or_was_named(self, name: str) -> bool:
        """For settings, which must go on meaning a project that has been renamed or merged."""
        was = (Project(one.id, one.label) for one in self.former)
        return any(one.is_named(name) for one in (self, *was))

    def with_former(self, former: Iterable[Former]) -> "Project":
        listed = {*self.former, *former} - {Former(self.label, self.id)}
        return replace(self, former=tuple(sorted(listed)))

    def renamed(self, label: str) -> "Project":
        return replace(self, label=label).with_former([Former(self.label, self.id)])

    def absorbing(self, other: "Project") -> "Project":
        both = replace(self, aliases=tuple(sorted({*self.aliases, *other.aliases})))
        return both.with_former([*other.former, Former(other.label, other.id)])

    def is_named(self, name: str) -> bool:
        return self.label == slug(name) or self.id == name


def slug(name: str) -> str:
    lowered = unicodedata.normalize("NFKC", name).lower()
    return re.sub(r"[^\w.]+", "-", lowered)[:_LABEL_CHARS].strip("-.") or "project"


def unknown_project(
    name: str, labels: Collection[str], lacks: str = "entries", known: Iterable[Project] = ()
) -> Failure:
    """The one wording for it. `lacks` is why a name that is among the labels is of no use.

    One of the `known` may have had the name.
    """
    label = slug(name) if any(map(str.isalnum, name)) else ""
    if label in labels:
        message = f"The project {label} has no {lacks} yet."
        remedy = "`metadocs run` reads new sessions, and `metadocs sessions` shows any it skips."
        return Failure("unknown_project", message, remedy)
    heirs = (one.label for one in known if one.label in labels and one.is_or_was_named(name))
    if label and (heir := next(heirs, None)):
        remedy = f"It is now `{heir}`."
    elif meant := closest(label, labels):
        remedy = f"Did you mean `{meant}`?"
    else:
        remedy = f"The projects: {shorten(', '.join(sorted(labels)), 300) or 'none yet'}."
    return Failure("unknown_project", f"No project is called {one_line(name) or repr('')}.", remedy)


def free_label(name: str, project_id: str, taken: Container[str]) -> str:
    label = slug(name)
    reserved = label in _RESERVED or label.endswith((".md", ".git"))
    suffixes = [f"-{slug(project_id)[:length]}" for length in (4, 8, 32)]
    suffixed = [slug(label[: _LABEL_CHARS - len(suffix)] + suffix) for suffix in suffixes]
    return next(one for one in (suffixed if reserved else [label, *suffixed]) if one not in taken)


def id_by_name(name: str) -> str:
    """The id of a project that was named before any folder of it was seen."""
    return digest(f"name:{slug(name)}")[:16]


def id_by_alias(alias: str) -> str:
    """Derived, so that two machines give one repository the same id."""
    return digest(alias)[:16]


def counterpart(project: Project, others: Iterable[Project]) -> Project | None:
    """The same repository among projects that were recorded elsewhere, perhaps by another id."""
    by_id = {one.id: one for one in others}
    if project.id in by_id:
        return by_id[project.id]
    merged = (one for one in by_id.values() if project.id in one.absorbed)
    parts = (by_id[key] for key in sorted(project.absorbed) if key in by_id)
    if found := next(merged, None) or next(parts, None):
        return found
    if key := best_match(project.aliases, {key: one.aliases for key, one in by_id.items()}):
        return by_id[key]
    namesakes = (one for one in by_id.values() if one.label == project.label)
    return next((one for one in namesakes if is_only_named(one) or is_only_named(project)), None)


def best_match(aliases: Sequence[str], known: Mapping[str, Sequence[str]]) -> str | None:
    """The id of the known project that is most surely the one with these aliases."""
    seen = _Marks.of(aliases)
    ranked = [(_likeness(seen, _Marks.of(theirs)), key) for key, theirs in known.items()]
    rank, key = max(ranked, default=(0, None))
    return key if rank else None


class _Marks(NamedTuple):
    remotes: set[str]
    # Remotes other than `origin`, which unrelated projects can share.
    upstreams: set[str]
    roots: set[str]
    paths: list[str]

    @classmethod
    def of(cls, aliases: Sequence[str]) -> "_Marks":
        def starting(*prefixes: str) -> list[str]:
            return [alias for alias in aliases if alias.startswith(prefixes)]

        return cls(
            set(starting("remote:", "local-remote:")),
            set(starting("upstream:")),
            set(starting("root:", NO_CHECKOUT)),
            starting("path:"),
        )


def _likeness(seen: _Marks, known: _Marks) -> int:
    same_root = bool(seen.roots & known.roots)
    if seen.remotes & known.remotes:
        return 5
    if same_root and set(seen.paths) & set(known.paths):  # The remote was renamed.
        return 4
    # A fork that names its upstream, or one remote reached by another host name.
    if same_root and _names(seen.remotes | seen.upstreams) & _names(known.remotes):
        return 3
    if same_root and _names(seen.remotes) & _names(known.upstreams):
        return 3
    # With remotes on both sides, a shared first commit is only a shared template.
    if seen.remotes and known.remotes:
        return 0
    if same_root:
        return 2
    # A plain folder that has become a checkout, or a checkout that has had its first commit.
    same_folder = bool(seen.paths) and seen.paths[0] in known.paths
    return 1 if same_folder and not (seen.roots and known.roots) else 0


def _names(remotes: Iterable[str]) -> set[tuple[str, ...]]:
    """Each remote's owner and repository, whatever host and scheme lead to it."""
    paths = (alias.partition(":")[2].replace("/_git/", "/").split("/") for alias in remotes)
    return {tuple(path[-2:]) for path in paths}


def is_only_named(project: Project) -> bool:
    names = (project.label, *(one.label for one in project.former))
    return not project.aliases and project.id in map(id_by_name, names)
