"""What each project is once two sides have met: its id, its name, and what it has absorbed."""

from collections.abc import Collection
from dataclasses import replace

from metadocs.entries.project import Former, Project, counterpart, free_label
from metadocs.sync.merge.sides import Sides

Records = dict[str, Project]


def agreed_projects(known: Sides[Records], folders: Collection[str]) -> Records:
    """What each id stands for from now on. Where the sides differ, the remote's choice wins.

    `folders` are the names that are not free, although no project has them.
    """
    known = _without_undone(known)
    heirs = _heirs(known)
    labels = _labels(known, heirs, folders)
    united = {key: _united(key, label, known, heirs) for key, label in labels.items()}
    return united | {old: united[_last(old, heirs)] for old in heirs}


def _without_undone(known: Sides[Records]) -> Sides[Records]:
    """A rename or a merge that one side has reverted is not brought back by the other."""
    former: set[Former] = set()
    aliases: set[tuple[str, str]] = set()
    for key, before in known.base.items():
        for now in filter(None, (known.local.get(key), known.remote.get(key))):
            if undone := set(before.former) - set(now.former):
                former |= undone
                aliases |= {(key, alias) for alias in before.aliases if alias not in now.aliases}

    def without(project: Project) -> Project:
        return replace(
            project,
            aliases=tuple(one for one in project.aliases if (project.id, one) not in aliases),
            former=tuple(one for one in project.former if one not in former),
        )

    return known.map(lambda side: {key: without(one) for key, one in side.items()})


def _heirs(known: Sides[Records]) -> dict[str, str]:
    """For each id that is given up, the one that takes its place. They form no circle."""
    heirs: dict[str, str] = {}
    for side in (known.remote, known.local):
        for key in sorted(side):
            for old in sorted(side[key].absorbed):
                if old not in heirs and _last(key, heirs) != old:
                    heirs[old] = key
    # Two machines may know one repository by two ids.
    unclaimed = {
        key: one for key, one in known.remote.items() if key not in known.local and key not in heirs
    }
    for key, mine in known.local.items():
        if key not in known.remote and key not in heirs:
            theirs = counterpart(mine, unclaimed.values())
            if theirs and _last(theirs.id, heirs) != key:
                heirs[key] = unclaimed.pop(theirs.id).id
    return heirs


def _last(key: str, heirs: dict[str, str]) -> str:
    while key in heirs:
        key = heirs[key]
    return key


def _labels(
    known: Sides[Records], heirs: dict[str, str], folders: Collection[str]
) -> dict[str, str]:
    labels, wanted = {}, {}
    for key in {**known.remote, **known.local}:
        before, mine, theirs = known.at(key).all
        if key in heirs:
            continue
        if mine and (not theirs or (before and before.label == theirs.label != mine.label)):
            wanted[key] = mine.label
        elif theirs:
            labels[key] = theirs.label
    taken = {*folders, *labels.values()}
    keeping = set(wanted.values()) - taken
    for key, label in wanted.items():
        labels[key] = label if label in keeping else free_label(label, key, taken | keeping)
        taken.add(labels[key])
    return labels


def _united(key: str, label: str, known: Sides[Records], heirs: dict[str, str]) -> Project:
    parts = [
        one
        for side in (known.remote, known.local)
        for one in side.values()
        if _last(one.id, heirs) == key
    ]
    former = {old for one in parts for old in one.former}
    merged = {old.id for old in former}
    # The name that a part had on either side, if it was merged, or renamed in vain.
    former |= {Former(one.label, one.id) for one in parts if one.id in merged}
    # The sides merged one project into two different ones.
    elsewhere = {old for old in former if _last(old.id, heirs) != key}
    lost = {one for old in elsewhere if old.id in known.base for one in known.base[old.id].aliases}
    aliases = {alias for one in parts for alias in one.aliases} - lost
    return Project(key, label, tuple(sorted(aliases))).with_former(former - elsewhere)
