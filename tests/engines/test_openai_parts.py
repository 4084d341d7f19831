import pytest

from metadocs.engines.openai.outcome import without_reasoning
from metadocs.engines.openai.transport import is_this_machine, seconds_to_wait

REPLY = "=== ADD note 0123abcd ===\ntext: Strip up to </think> first.\n=== DONE 0123abcd ==="


@pytest.mark.parametrize(
    "preamble",
    [
        "",
        "<think>\n\n</think>\n\n",
        "The template opened this thought.</think>",
        "<think>They mention </think> in turn 2.</think>\n",
        "[THINK]Hm.[/THINK]",
        "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>",
    ],
)
def test_only_the_thoughts_are_removed(preamble):
    assert without_reasoning(preamble + REPLY).strip() == REPLY


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("7", 7),
        ("0.5", 0.5),
        ("Thu, 01 Jan 1970 00:02:00 GMT", 20),
        ("Thu Jan  1 00:02:00 1970", 20),
        ("Thu, 01 Jan 1970 00:00:01 GMT", 0),
        *((unusable, 4) for unusable in ("", "soon", "-3", "nan")),
    ],
)
def test_retry_after_is_seconds_or_a_date(header, seconds):
    assert seconds_to_wait(header, attempt=2, now=100) == seconds


def test_every_name_of_this_machine_skips_the_proxy():
    local = ["localhost", "LLM.localhost.", "127.8.0.1", "[::1]", "[::ffff:127.0.0.1]", "0.0.0.0"]
    others = ["localhost.example.com", "127.0.0.1.example.com", "192.0.2.1"]
    assert [host for host in local + others if is_this_machine(f"http://{host}:80/v1")] == local
