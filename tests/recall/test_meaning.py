"""Search by meaning: with the real model where it can be had, and loudly without it."""

import json
import os
from importlib.util import find_spec

import pytest

from tests.support.loopback_server import LoopbackServer, QuietHandler
from tests.support.needs import needs
from tests.support.recalling import put

pytestmark = needs(find_spec("onnxruntime"), "the extra `semantic` is not installed")
FOR_DOWNLOADS = {
    name: value
    for name, value in os.environ.items()
    if name.startswith(("HF_HUB_", "SSL_CERT_")) or name.endswith("_CA_BUNDLE")
}
MAY_SKIP = not os.environ.get("METADOCS_TEST_EVERYTHING")


@pytest.fixture
def empty_hub():
    class Handler(QuietHandler):
        def do_HEAD(self):
            server.asked.append(self.path)
            self.send_error(404)

        do_GET = do_HEAD

    with LoopbackServer(Handler) as server:
        server.asked = []
        yield server


def search(world, query):
    # The hub client reads its environment as it loads.
    done = world.process("search", query, "--json")
    return [hit["title"] for hit in json.loads(done.stdout)], done.stderr


def test_the_real_model_finds_a_paraphrase_and_is_fetched_once(world, empty_hub):
    put(world.repo, "shop", "Invoices were mailed twice", "The worker retried after a timeout.")
    put(world.repo, "shop", "Rotate the signing key", "Add the new pair to jwks.json first.")
    world.configure(search__semantic=True)
    world.env |= FOR_DOWNLOADS
    found, complaint = search(world, "customers get duplicate bills")
    if "Cannot download" in complaint and MAY_SKIP:
        pytest.skip("the model cannot be downloaded")
    assert (found, complaint) == (["Invoices were mailed twice"], "")

    world.env["HF_ENDPOINT"] = empty_hub.url
    assert search(world, "how do giraffes sleep") == ([], "")
    assert empty_hub.asked == []
    # Telemetry would have left its device id here.
    assert sorted(path.name for path in world.home.iterdir()) == ["memory", "state"]


def test_without_a_model_keywords_are_searched_and_the_person_is_told(world, empty_hub):
    put(world.repo, "shop", "Lantern")
    world.env["HF_ENDPOINT"] = empty_hub.url
    assert search(world, "lantern") == (["Lantern"], "")
    world.configure(search__semantic=True)
    world.cli("brief")
    assert empty_hub.asked == []

    found, complaint = search(world, "lantern")
    assert found == ["Lantern"]
    assert "Cannot download the model" in complaint
    asked = len(empty_hub.asked)
    assert search(world, "lantern") == (found, complaint)
    assert len(empty_hub.asked) == asked > 0

    for name in ("tokenizer.json", "model.onnx"):
        (world.root / name).write_text("damaged")
    world.configure(search__model=str(world.root))
    found, complaint = search(world, "lantern")
    assert found == ["Lantern"]
    assert "Only keywords are searched" in complaint
