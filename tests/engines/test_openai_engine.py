"""The openai engine against a mock server on loopback."""

import re

import pytest

from metadocs.config import Config
from metadocs.distill.prompt import instructions
from metadocs.engines.window import SMALLEST_ROOM, Window
from tests.support.loopback_only import loopback_only
from tests.support.mock_openai import DONE, MockOpenAi, Raw, Says, Trickle, prompt_of, refusal
from tests.support.stories import BUG, BUG_ANSWER, BUG_PROMPT, BUG_TITLE, fact, made_up_words

# Of no shape that the scanner knows.
KEY = made_up_words("key", 3).replace(" ", "")


@pytest.fixture
def api(bare_world):
    with loopback_only(), MockOpenAi() as server:
        bare_world.set_up(engine="openai", base_url=server.url)
        yield server


@pytest.fixture
def world(bare_world, api):
    bare_world.session().exchange(BUG_PROMPT, BUG_ANSWER)
    return bare_world


def pose_as_llama(api, **meta):
    api.pages["/v1/models"] = {"data": [{"id": "a.gguf", "owned_by": "llamacpp", "meta": meta}]}


def codes(result):
    return [problem["code"] for problem in result["problems"]]


def test_a_run_commits_and_sends_only_standard_fields(world, api):
    world.env["OPENAI_API_KEY"] = "stray"
    api.script = [Says(BUG + DONE, prompt_tokens=1900)]
    assert world.run()["added"] == 1
    assert BUG_TITLE in world.git("show", "HEAD:shop/bugs.md")
    [request] = api.requests
    assert (sorted(request), request["model"]) == (["messages", "model"], "small")
    assert [message["role"] for message in request["messages"]] == ["system", "user"]
    assert "Authorization" not in api.headers[0]
    assert "1,900 tokens in, 80 out" in world.cli("status").stdout
    api.paths.clear()
    assert (world.run()["calls"], api.paths) == (0, [])


@pytest.mark.parametrize("way", ["api_key_env", "api_key_command"])
def test_the_key_is_sent_and_never_written(world, api, way):
    world.env["MY_KEY"] = KEY
    world.configure(**{way: "MY_KEY" if way == "api_key_env" else "sh -c 'echo $MY_KEY'"})
    api.script = [refusal(401, f"Incorrect API key: {KEY}")]
    printed = world.cli("run", code=1).stderr + world.cli("doctor", "--call", code=1).stdout
    assert api.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert "wants a valid key" in printed
    assert KEY.encode() not in printed.encode() + world.everything_written()


def test_a_key_of_several_lines_is_refused_unquoted(world, api):
    world.env["MY_KEY"] = f"{KEY}\nuser: me"
    world.configure(api_key_env="MY_KEY")
    printed = world.cli("run", code=1).stderr
    assert ("the key alone" in printed, KEY in printed, api.paths) == (True, False, [])


def test_neither_a_redirect_nor_a_proxy_takes_the_dialogue_elsewhere(world, api):
    with MockOpenAi() as elsewhere:
        world.env |= dict.fromkeys(("HTTP_PROXY", "ALL_PROXY"), elsewhere.url.removesuffix("/v1"))
        api.script = [Raw(307, headers={"Location": f"{elsewhere.url}/chat/completions"})]
        assert codes(world.run(code=1)) == ["engine_bad_url"]
        assert (len(api.requests), elsewhere.paths) == (1, [])


@pytest.mark.parametrize(
    ("answer", "code", "requests"),
    [
        (refusal(429, "Slow down", {"Retry-After": "0"}), "engine_over_quota", 4),
        (refusal(429, "Slow down", {"Retry-After": "3600"}), "engine_over_quota", 1),
        (refusal(429, "Pay up", code="insufficient_quota"), "engine_over_quota", 1),
        (refusal(503, "Loading model", {"Retry-After": "0"}), "engine_offline", 4),
        (refusal(404, "model 'small' not found"), "engine_bad_model", 1),
        (refusal(500, "Out of memory"), "engine_failed", 1),
        (refusal(200, "Upstream failed"), "engine_failed", 1),
        (Raw(200, "<html>Welcome</html>"), "engine_bad_url", 1),
        (Raw(200, "{", {"Content-Length": 500}), "engine_offline", 1),
    ],
)
def test_a_server_that_is_down_ends_the_run_and_a_later_one_catches_up(
    world, api, answer, code, requests
):
    api.script = [answer]
    result = world.run(code=1)
    assert (codes(result), result["parked"], len(api.requests)) == ([code], 0, requests)
    api.script = [Says(BUG + DONE)]
    assert world.run()["added"] == 1


def test_a_server_that_is_not_running_is_named(world, api):
    api.server_close()
    assert codes(world.run(code=1)) == ["engine_offline"]
    assert api.url in world.cli("doctor", code=1).stdout


@pytest.mark.parametrize("when", ["0", "Wed, 21 Oct 2015 07:28:00 GMT"])
def test_a_busy_server_is_asked_again_within_the_call(world, api, when):
    api.script = [refusal(429, "Slow down", {"Retry-After": when}), Says(BUG + DONE)]
    result = world.run()
    assert (result["calls"], result["added"], len(api.requests)) == (1, 1, 2)


@pytest.mark.parametrize(
    ("answer", "code"),
    [(Trickle(), "engine_timeout"), (refusal(429, "", {"Retry-After": 50}), "engine_over_quota")],
)
def test_the_timeout_binds_the_whole_call(world, api, answer, code):
    world.configure(timeout=5)
    api.script = [answer]
    assert (codes(world.run(code=1)), len(api.requests)) == ([code], 1)


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (Says(BUG + DONE, "length"), "cut short"),
        (Says(None, "content_filter"), "refused"),
        (Says(f"<think>Perhaps:\n{BUG}{DONE}"), "empty"),
        (Says("x" * 5_000_000), "over 4 MiB"),
    ],
)
def test_a_reply_that_is_not_whole_is_never_applied(world, api, answer, reason):
    api.script = [answer]
    assert world.run(code=1)["added"] == 0
    assert reason in world.problems()["parked"]


def test_thoughts_before_the_reply_are_left_out(world, api):
    api.script = [Says(f"<think>Perhaps:\n{fact(1, BUG_PROMPT)}{DONE}</think>\n\n{BUG}{DONE}")]
    assert (world.run()["calls"], world.titles()) == (1, [BUG_TITLE])


def test_the_model_must_be_named_if_the_server_has_several(world, api):
    api.pages["/v1/models"] = {"data": [{"id": "one"}, {"id": "two"}]}
    assert "It lists: one, two" in world.cli("run", code=1).stderr
    api.pages.clear()
    assert codes(world.run(code=1)) == ["engine_bad_url"]
    world.configure(model="two")
    world.run()
    assert [request["model"] for request in api.requests] == ["two"]


def test_llama_cpp_is_sent_a_grammar_with_the_tag(world, api):
    pose_as_llama(api)
    world.run()
    [request] = api.requests
    tag = re.search(r"^Tag: (\w+)", prompt_of(request), re.MULTILINE)[1]
    assert f'"=== DONE {tag} ==="' in request["grammar"]


def test_a_grammar_that_is_refused_is_not_sent_again(world, api):
    pose_as_llama(api)
    world.session("blog").exchange("hello")
    api.script = [lambda asked: refusal(400, "Unknown field") if "grammar" in asked else Says()]
    assert world.run()["calls"] == 2
    assert ["grammar" in request for request in api.requests] == [True, False, False]


class SmallModel:
    """Has a window of 4,096 tokens, and notes the prompts that it read whole."""

    def __init__(self, overflow, chars_per_token=4):
        self.read, self.overflows = [], 0
        self._overflow, self._chars_per_token = overflow, chars_per_token

    def __call__(self, request):
        system, text = (message["content"] for message in request["messages"])
        tokens = len(system) // 4 + int(len(text) / self._chars_per_token)
        if tokens > 4096:
            self.overflows += 1
            return self._overflow
        self.read += [text] if request.get("max_tokens") != 1 else []
        return Says(prompt_tokens=tokens)


def fill_memory_and_backlog(world, api):
    """Known entries, a lead-in and new dialogue that each overflow a small window."""
    session = world.session().exchange(BUG_PROMPT, made_up_words("earlier", 600))
    long_facts = [
        fact(seed, BUG_PROMPT).replace("text: ", f"text: {made_up_words(-seed, 15 * seed)} ")
        for seed in range(1, 13)
    ]
    api.script = [Says("".join(long_facts) + DONE)]
    assert world.run()["added"] == 12
    said = [made_up_words(f"turn {number}", 100) for number in range(24)]
    for question, answer in zip(said[::2], said[1::2], strict=True):
        session.exchange(question, answer)
    return " ".join(said).split()


def assert_all_was_read_once(model, words):
    turns = re.findall(r"^=== TURN .*\n(.*)", "\n".join(model.read), re.MULTILINE)
    assert " ".join(turns).split() == words


@pytest.mark.parametrize("stated_by", ["setting", "models", "props", "vllm"])
def test_a_stated_window_is_never_overflowed(bare_world, api, stated_by):
    words = fill_memory_and_backlog(bare_world, api)
    if stated_by == "setting":
        bare_world.configure(context_tokens=4096)
        assert bare_world.run("--dry-run")["backlog"]["calls"] > 4
    elif stated_by == "vllm":
        api.pages["/v1/models"] = {"data": [{"id": "small", "max_model_len": 4096}]}
    else:
        pose_as_llama(api, **({"n_ctx": 4096} if stated_by == "models" else {}))
        api.pages["/props"] = {"default_generation_settings": {"n_ctx": 4096}}
    api.script = [model := SmallModel(refusal(400, "Too long"))]
    bare_world.run()
    assert model.overflows == 0
    assert_all_was_read_once(model, words)
    assert all("=== KNOWN" in text and "=== EARLIER" in text for text in model.read)


@pytest.mark.parametrize(
    ("overflow", "chars_per_token"),
    [
        (refusal(400, "This model's maximum context length is 4096 tokens"), 4),
        (refusal(400, "It exceeds the available context size", n_ctx=4096), 1.2),
        (Raw(413, "Request Entity Too Large"), 4),
        # Cut in silence, by much and by little.
        (Says(prompt_tokens=4096), 4),
        (Says(prompt_tokens=4090), 1.9),
        # Ollama cuts to about half of its window.
        (Says(prompt_tokens=2050), 4),
        (Says(prompt_tokens=2050), 1.5),
    ],
)
def test_a_window_that_is_not_stated_is_learnt(bare_world, api, overflow, chars_per_token):
    words = fill_memory_and_backlog(bare_world, api)
    api.script = [model := SmallModel(overflow, chars_per_token)]
    result = bare_world.run("--max-calls", 60)
    assert (result["parked"], result["pending_sessions"]) == (0, 0)
    assert 1 <= model.overflows <= 4
    assert_all_was_read_once(model, words)


def test_a_window_that_is_too_small_and_cuts_in_silence_parks_nothing(world, api):
    world.session().exchange(made_up_words("long", 2000))
    api.script = [Says(prompt_tokens=2048)]
    result = world.run(code=1)
    assert (codes(result), result["parked"]) == (["engine_small_context"], 0)


def test_a_window_of_4096_tokens_has_room_for_instructions_that_grow():
    assert len(instructions(Config().topics)) < 8_000
    assert Window(4096).room("x" * 8_000) >= SMALLEST_ROOM


def test_a_prompt_that_moderation_flags_holds_up_no_other_project(world, api):
    world.session("blog").exchange("an unwelcome word")
    said = "small requires moderation on OpenRouter. Your input was flagged for harassment"
    flagged = refusal(403, said, metadata={"reasons": ["harassment"]})
    api.script = [lambda asked: flagged if "unwelcome" in prompt_of(asked) else Says(BUG + DONE)]
    result = world.run(code=1)
    assert (codes(result), result["added"], result["parked"]) == (["parked"], 1, 1)


def test_a_model_list_that_refuses_the_key_does_not_stop_the_call(world, api):
    api.pages["/v1/models"] = refusal(401, "Invalid bearer token")
    assert "wants a valid key" in world.cli("doctor", code=1).stdout
    world.configure(model="small")
    assert "answered in the protocol" in world.cli("doctor", "--call").stdout
    api.script = [refusal(403, "Forbidden")]
    assert "wants a valid key" in world.cli("doctor", "--call", code=1).stdout


def test_a_round_count_alone_does_not_discard_a_reply(world, api):
    api.script = [Says(BUG + DONE, prompt_tokens=2048), Says("", "length", prompt_tokens=2148)]
    assert world.run()["added"] == 1
    assert api.requests[1]["max_tokens"] == 1


def test_a_window_too_small_for_any_call_says_how_to_raise_it(world, api):
    pose_as_llama(api, n_ctx=2048)
    assert "llama-server -c" in world.cli("doctor", code=1).stdout
    result = world.run(code=1)
    assert (codes(result), result["parked"], api.requests) == (["engine_small_context"], 0, [])


def test_the_demo_sends_no_key_that_is_meant_for_another_engine(bare_world, api):
    bare_world.env["MY_KEY"] = KEY
    bare_world.configure(engine="claude", model="opus", api_key_env="MY_KEY")
    bare_world.cli("demo", "--engine", "openai")
    assert (api.requests[0]["model"], api.headers[0]["Authorization"]) == ("small", None)
