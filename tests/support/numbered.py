"""Entries that are known by a number."""

from tests.support.stories import fact, made_up_words

SAID = "This is worth keeping"


def title(seed):
    return made_up_words(f"title {seed}", 3)


def learn(machine, *seeds):
    return machine.learn(*(fact(seed, SAID) for seed in seeds), said=SAID)


def has(machine, *seeds):
    return sorted(machine.titles()) == sorted(map(title, seeds))


def codes(result):
    return [problem["code"] for problem in result["problems"]]
