"""Short ways to write, find and sync entries in several projects."""


def note(machine, title, project="shop"):
    return machine.json("remember", title, "--project", project)["id"]


def places(machine):
    """Each entry's project by its title, with a `*` if it is in a team's repo."""
    return {
        one["title"]: f"{one['project']}{'' if one['repo'] == str(machine.repo) else '*'}"
        for one in machine.json("list")
    }


def projects(machine):
    return {one["name"]: one for one in machine.json("projects")}


def folders(repo):
    return sorted(one.name for one in repo.iterdir() if one.is_dir() and one.name[0] != ".")


def settle(*machines, repo=lambda machine: machine.team):
    """Sync in this order until all have one commit, and nothing uncommitted."""
    for machine in (*machines, *machines[:-1]):
        machine.cli("sync")
    assert len({one.git("rev-parse", "HEAD", at=repo(one)) for one in machines}) == 1
    assert {one.git("status", "--porcelain", at=repo(one)) for one in machines} == {""}
