"""Edits of agents' files, as text."""

import json
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metadocs.base import jsonc
from metadocs.install.block_part import BEGIN, END
from metadocs.install.hosts import PARTS
from metadocs.install.part import Unusable, Wanted

WANTED = Wanted("/home/o'neil/my state/for-agents/metadocs", "Answer briefly.")
MOVED = Wanted("/elsewhere/for-agents/metadocs")
words = st.text('ab/*"\\,{]é\n ', max_size=5)
values = st.recursive(
    st.none() | st.integers() | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=6,
)
gaps = st.sampled_from(["", " ", "\n", "\r\n\t", ' // a, "b" }\n', "/* ], */", "\n/* a\nb */\n"])


def written(value, draw):
    """As JSON with comments, and white space and last commas wherever they may be."""
    if not isinstance(value, dict | list):
        return json.dumps(value)
    is_object = isinstance(value, dict)
    keys = [f"{json.dumps(key)}{draw(gaps)}:" for key in value] if is_object else [""] * len(value)
    items = [
        f"{draw(gaps)}{key}{draw(gaps)}{written(one, draw)}{draw(gaps)}"
        for key, one in zip(keys, value.values() if is_object else value, strict=True)
    ]
    inside = ",".join(items) + ("," if items and draw(st.booleans()) else "") + draw(gaps)
    return f"{{{inside}}}" if is_object else f"[{inside}]"


def solid(text):
    return "".join(text.split())


@settings(max_examples=150)
@given(st.dictionaries(words, values, min_size=1, max_size=3), st.data())
def test_any_member_can_be_added_or_removed_and_all_else_stays(document, data):
    text = written(document, data.draw)
    assert jsonc.load(text) == document
    added = jsonc.append(text, (), "new", {"a": [1]})
    assert jsonc.load(added) == document | {"new": {"a": [1]}}
    assert solid(jsonc.remove(added, ("new",))) == solid(text)
    key = data.draw(st.sampled_from(list(document)))
    rest = {name: one for name, one in document.items() if name != key}
    assert jsonc.load(jsonc.remove(added, (key,))) == rest | {"new": {"a": [1]}}


@given(st.text('{}[]",:1 \n', max_size=9))
def test_without_comments_exactly_json_is_accepted(text):
    def outcome(load):
        try:
            return load(text)
        except json.JSONDecodeError:
            return "invalid"

    assert outcome(lambda text: jsonc.load(text, trailing_commas=False)) == outcome(json.loads)


@pytest.mark.parametrize("indent", [2, 4, "\t"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_new_lines_follow_the_style_of_the_file(indent, line_end):
    def styled(value):
        return json.dumps(value, indent=indent).replace("\n", line_end)

    part, text = PARTS["gemini-settings"], styled({"hooks": {"AfterAgent": [{"hooks": []}]}})
    wired = part.wire(text, WANTED)
    assert wired == styled(json.loads(wired))
    assert part.unwire(wired, text) == text


def test_what_the_person_added_to_our_wiring_survives_a_move():
    part = PARTS["gemini-settings"]
    wired = part.wire("", WANTED).replace('"serve"', '"serve", "--read-only"')
    moved = part.wire(wired.replace("10000", "25000"), MOVED)
    assert part.launchers(moved) == {MOVED.launcher}
    assert json.loads(moved)["mcpServers"]["metadocs"]["args"] == ["serve", "--read-only"]
    assert moved.count("25000") == 3


def test_a_hook_or_a_comment_put_beside_ours_stays():
    part = PARTS["gemini-settings"]
    data = json.loads(part.wire("", WANTED))
    data["hooks"]["AfterAgent"][0]["hooks"].append({"command": "mine"})
    text = json.dumps(data, indent=2).replace('"mcpServers": {', '"mcpServers": { // keep')
    left = part.unwire(text)
    assert jsonc.load(left)["hooks"] == {"AfterAgent": [{"hooks": [{"command": "mine"}]}]}
    assert "// keep" in left


def test_wiring_done_by_hand_is_neither_doubled_nor_removed():
    part = PARTS["gemini-settings"]
    hook = {"hooks": [{"type": "command", "command": "uvx metadocs hook session-start"}]}
    theirs = {"mcpServers": {"metadocs": {"command": "uvx"}}, "hooks": {"SessionStart": [hook]}}
    wired = part.wire(json.dumps(theirs), WANTED)
    assert json.loads(wired)["hooks"]["SessionStart"] == [hook]
    assert "did not write" in part.cautions(wired)[0]
    assert part.unwire(wired) == json.dumps(theirs)


@pytest.mark.parametrize(
    "text",
    [
        "",
        'model = "a"',
        "# only a comment",
        'a = nan\r\n\r\n[mcp_servers.db]\r\ncommand = "db"\r\n\r\n[tui]\r\n',
        'mcp_servers.db.command = "db"\n',
        'mcp_servers = {db = {command = "db"}} # inline\n',
        'note = """\n[mcp_servers.metadocs]\ncommand = "quoted"\n"""\n',
    ],
)
def test_toml_of_any_shape_gains_and_loses_only_our_server(text):
    part = PARTS["codex-server"]
    wired = part.wire(text, WANTED)
    server = tomllib.loads(wired)["mcp_servers"]["metadocs"]
    assert server == {"command": WANTED.launcher, "args": ["serve"]}
    assert part.wire(wired, WANTED) == wired
    assert part.launchers(part.wire(wired, MOVED)) == {MOVED.launcher}
    assert solid(part.unwire(wired)) == solid(text)


def test_toml_that_follows_our_table_keeps_its_comments():
    part, before, after = (
        PARTS["codex-server"],
        'model = "a"\n',
        "\n# Colours\n[tui]\ndark = true\n",
    )
    approval = '\n[mcp_servers.metadocs.tools.recall]\napproval_mode = "approve"\n'
    assert part.unwire(part.wire(before, WANTED) + approval + after) == before + after


@given(
    st.sampled_from(["", "Mine", "Mine\n", "Mine\r\n\r\n", f"```\n{BEGIN}\n```\n"]),
    st.lists(st.sampled_from([BEGIN, END, "```", "\n", "\r", "\u2028", " @~/a", "<", "!--"])),
)
def test_no_preference_can_close_the_block_or_import_a_file(text, pieces):
    part = PARTS["preferences"]
    wired = part.wire(text, Wanted("", "".join(pieces)))
    assert wired.count(END) == 1
    assert " @" not in wired
    assert part.wire(wired, WANTED) == part.wire(text, WANTED)
    assert part.unwire(wired) == text


@pytest.mark.parametrize(
    "text", [f"{BEGIN}\nmine\n", f"{END}\n{BEGIN}\n", f"{BEGIN}\n{END}\n" * 2, "```\ncode\n"]
)
def test_unclear_markers_are_refused(text):
    with pytest.raises(Unusable):
        PARTS["preferences"].wire(text, WANTED)
