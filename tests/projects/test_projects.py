import shutil

import pytest

from metadocs.projects.checkout import normalise_remote
from tests.support.stories import BUG, BUG_ANSWER, BUG_PROMPT, fact, made_up_token


def projects_of(world, *folders):
    chats = [
        world.session(folder).exchange(f"hello {place}") for place, folder in enumerate(folders)
    ]
    return labels(world, *chats)


def labels(world, *chats):
    world.cli("index")
    by_id = {session["id"]: session["project"] for session in world.json("sessions")}
    return [by_id[chat.id] for chat in chats]


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:Acme/shop.git",
        "ssh://git@example.com:2222/acme/shop",
        "https://someone:p@ss/word@example.com/acme/shop.git/",
    ],
)
def test_remotes_are_normalised(url):
    assert normalise_remote(url) == "example.com/acme/shop"


def test_two_repositories_with_one_name_get_two_folders_and_two_prompts(world):
    for name in ("a/api", "b/api"):
        world.session(name).exchange(BUG_PROMPT, BUG_ANSWER)
    world.model.replies(BUG)
    assert world.run()["calls"] == 2
    first, second = sorted(entry["project"] for entry in world.json("list"))
    assert (first, second[:4]) == ("api", "api-")


def test_subfolders_worktrees_and_clones_are_one_project(world):
    api = world.checkout("api")
    (api / "web").mkdir()
    sibling, nested, clone = api.with_name("api-feature"), api / "trees/x", api.with_name("copy")
    for worktree in (sibling, nested):
        world.git("worktree", "add", "-q", worktree, at=api)
    world.git("clone", "-q", api, clone, at=api)
    assert projects_of(world, sibling, api / "web", nested, clone, api) == ["api"] * 5


def test_worktrees_that_were_deleted_before_they_were_seen(world):
    api = world.checkout("api")
    sibling, nested, untraceable = api.with_name("one"), api / "trees/x", api.with_name("api-two")
    for worktree in (sibling, nested, untraceable):
        world.git("worktree", "add", "-q", worktree, at=api)
    shutil.rmtree(sibling)
    for worktree in (nested, untraceable):
        world.git("worktree", "remove", worktree, at=api)
    assert projects_of(world, sibling, nested, untraceable, api) == ["api", "api", "api-two", "api"]
    assert str(untraceable) in world.problems()["folder_not_found"]
    assert world.run()["calls"] == 1


def test_identity_is_remembered_after_the_folder_is_gone(world):
    api = world.checkout("api")
    projects_of(world, api)
    shutil.rmtree(api)
    assert projects_of(world, api, api / "never/seen") == ["api", "api"]
    world.run()
    assert world.model.prompts[0].count("=== SESSION") == 3


def test_a_folder_that_comes_back_is_resolved_then(world):
    clone = world.root / "unplugged/shop"
    chat = world.session(clone).exchange("hello")
    assert world.run()["calls"] == 0
    world.git("clone", "-q", world.checkout("shop"), clone, at=world.root)
    assert world.run()["calls"] == 1
    assert labels(world, chat) == ["shop"]


def test_a_renamed_remote_and_its_new_clones_stay_one_project(world):
    shop = world.checkout("shop", remote="git@example.com:acme/shop.git")
    projects_of(world, shop)
    world.git("remote", "set-url", "origin", "git@example.com:acme/store.git", at=shop)
    later = world.checkout("store", remote="https://example.com/acme/store")
    assert projects_of(world, shop, later) == ["shop", "shop"]


def test_one_template_or_one_reused_path_does_not_make_one_project(world):
    shop = world.checkout("shop", remote="git@example.com:acme/shop.git")
    blog = shop.with_name("blog")
    world.git("clone", "-q", shop, blog, at=shop)
    world.git("remote", "set-url", "origin", "git@example.com:acme/blog.git", at=blog)
    assert projects_of(world, shop, blog) == ["shop", "blog"]
    shutil.rmtree(shop)
    [other] = projects_of(world, world.checkout("shop", remote="git@example.com:else/shop.git"))
    assert other.startswith("shop-")


def test_changing_folder_mid_session_loses_no_turn(world):
    shop, blog = world.checkout("shop"), world.checkout("blog")
    chat = world.session(shop).exchange("at the top")
    for folder in (shop / "src", world.root / "tmp", blog):
        chat.common["cwd"] = str(folder)
        chat.exchange(f"in {folder.name}")
    world.run()
    assert [(one[:13], one.count("=== TURN")) for one in world.model.prompts] == [
        ("Project: shop", 6),
        ("Project: blog", 2),
    ]


def test_choosing_projects(world):
    plain = world.root / "notes"
    plain.mkdir()
    for project in ("shop", "blog", plain):
        world.session(project).exchange("hello")

    def skipped(choice):
        world.cli("config", "projects", choice)
        return {one["project"]: one["skipped"] for one in world.json("sessions") if one["skipped"]}

    world.cli("index")
    assert skipped("git") == {"notes": "not a git checkout"}
    assert skipped("all") == {}
    assert skipped("Shop,notes") == {"blog": "project not chosen"}
    assert world.run()["calls"] == 2


def test_a_dotfiles_repo_does_not_swallow_the_home_folder(bare_world):
    bare_world.git("init", "-q", at=bare_world.home)
    (bare_world.home / "notes").mkdir()
    folders = (bare_world.home / name for name in ("notes", "gone"))
    assert projects_of(bare_world, *folders) == ["notes", "gone"]


def test_labels_are_safe_and_credentials_stay_out(world):
    remote = f"https://someone:{made_up_token()}@example.com/a.git"
    folders = [
        world.checkout("Topics", remote),
        world.checkout(".My App!"),
        world.checkout("USER.md"),
    ]
    first, second, third = projects_of(world, *folders)
    assert (first[:7], second, third[:8]) == ("topics-", "my-app", "user.md-")
    world.session(folders[0]).exchange(BUG_PROMPT, BUG_ANSWER)
    world.model.follow({"when": BUG_PROMPT, "reply": BUG})
    assert world.run()["added"] == 1
    assert made_up_token().encode() not in world.everything_written()
    assert str(world.root) not in world.git("log", "-p")


def test_a_new_index_finds_its_projects_in_the_repo(world):
    first = world.session("a/api").exchange(BUG_PROMPT, BUG_ANSWER)
    second = world.session("b/api").exchange(BUG_PROMPT, BUG_ANSWER)
    world.model.replies(BUG)
    world.run()
    before = labels(world, first, second)
    world.forget_local_state()
    first.exchange("now the newer file")
    assert labels(world, first, second) == before
    assert world.run()["added"] == 0


def test_a_shared_upstream_joins_a_fork_to_it_but_not_two_forks_to_each_other(world):
    starter = world.checkout("starter", remote="git@example.com:acme/starter.git")
    forks = [starter.with_name(name) for name in ("blog", "store")]
    for fork in forks:
        world.git("clone", "-q", "--origin", "upstream", starter, fork, at=starter)
        world.git("remote", "add", "origin", f"git@example.com:me/{fork.name}", at=fork)
    assert projects_of(world, *forks) == ["blog", "store"]
    assert projects_of(world, starter)[0] in ("blog", "store")


def test_an_ssh_alias_leads_to_the_same_project(world):
    shop = world.checkout("shop", remote="git@example.com:acme/shop.git")
    world.git("clone", "-q", shop, clone := shop.with_name("second"), at=shop)
    world.git("remote", "set-url", "origin", "git@work-alias:acme/shop", at=clone)
    assert projects_of(world, shop, clone) == ["shop", "shop"]


def test_a_plain_folder_that_becomes_a_checkout_is_taken_in(world):
    (folder := world.root / "code/shop").mkdir(parents=True)
    world.session(folder).exchange("hello")
    assert world.run()["calls"] == 0
    world.checkout("shop")
    assert world.run()["calls"] == 1


def test_a_broad_secret_pattern_merges_neither_projects_nor_sessions(world):
    world.configure(secrets__patterns=[r"\S{32,}"])
    assert projects_of(world, world.checkout("alpha"), world.checkout("beta")) == ["alpha", "beta"]
    world.configure(secrets__patterns=[])
    assert projects_of(world, world.checkout("beta")) == ["beta"]


def test_two_long_names_that_collide_are_both_usable(world):
    for seed in range(2):
        folder = world.checkout(f"{seed}/{'long' * 15}", f"https://example.com/{seed}/x.git")
        world.session(folder).exchange("a new thing")
        world.model.replies(fact(seed, "a new thing"))
        world.run()
    assert len({entry["project"] for entry in world.json("list")}) == 2
