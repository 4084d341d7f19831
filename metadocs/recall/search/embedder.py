"""A small local model that turns text into vectors, and fetching it the one time."""

import os
import shutil
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from metadocs.base.errors import Failure
from metadocs.base.files import try_lock
from metadocs.base.text import digest, one_line, shorten
from metadocs.entries.project import slug

# The first of these that a model has is used.
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_MOST_TOKENS = 256
_MOST_CHARS = 8 * _MOST_TOKENS
_DOWNLOAD_SECONDS = 600
# Read as the libraries load. onnxruntime reports to its maker by default, before any call can
# ask it not to.
_QUIET = dict.fromkeys(
    ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY", "HF_HUB_DISABLE_PROGRESS_BARS"), "1"
)
_TURN_OFF = "or turn it off with `metadocs config search.semantic false`."


class Embedder:
    def __init__(self, folder: Path) -> None:
        runtime, self.numpy = _library("onnxruntime"), _library("numpy")
        tokenizers = _library("tokenizers")
        weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
        if not weights or not (folder / _TOKENIZER).is_file():
            raise _unusable(folder, f"it needs {_TOKENIZER} and {_WEIGHTS[1]}")
        # Vectors of two models cannot be compared.
        self.name = digest(str(weights), str(weights.stat().st_size))[:16]
        try:
            runtime.disable_telemetry_events()
            runtime.set_default_logger_severity(4)
            options = runtime.SessionOptions()
            options.intra_op_num_threads = 1
            self._session = runtime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            tokenizer = tokenizers.Tokenizer.from_file(str(folder / _TOKENIZER))
            tokenizer.truncation = tokenizer.padding = None
            self._tokenizer = tokenizer.compile()
            # A letter of Linear B gets the token for whatever the model cannot read.
            self._unknown = set(self._ids("\U00010000")) - set(self._ids(""))
            self.embed("a test")
        # Neither library has a base class for its errors.
        except Exception as error:
            raise _unusable(folder, _brief(error)) from None

    def embed(self, text: str) -> Any:
        """Of length 1. One text at a time: a quantised model's output depends on its batch."""
        row = self.numpy.array([self._ids(text)], dtype="int64")
        given = {"input_ids": row, "attention_mask": row * 0 + 1, "token_type_ids": row * 0}
        inputs = {one.name: given[one.name] for one in self._session.get_inputs()}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return (mean / (self.numpy.linalg.norm(mean) or 1)).astype("<f4")

    def can_read(self, text: str) -> bool:
        """To a model, all texts in a script that it does not know look alike."""
        ids = self._ids(text)[1:-1]
        return sum(one in self._unknown for one in ids) < len(ids) / 5

    def _ids(self, text: str) -> list[int]:
        ids = list(self._tokenizer.encode_batch([text[:_MOST_CHARS]])[0].ids)
        return ids if len(ids) <= _MOST_TOKENS else [*ids[: _MOST_TOKENS - 1], ids[-1]]


@cache
def load(model: str, models_dir: Path) -> Embedder:
    """`model` is a folder, or a name on Hugging Face."""
    if model.startswith(("/", "~")):
        return Embedder(Path(os.path.expanduser(model)))
    folder = models_dir / f"{slug(model)}-{digest(model)[:8]}"
    if not folder.is_dir():
        for needed in ("onnxruntime", "tokenizers"):
            _library(needed)
        with try_lock(models_dir / "download.lock", _DOWNLOAD_SECONDS) as won:
            if won and not folder.is_dir():
                _download(model, folder)
    return Embedder(folder)


def _download(model: str, folder: Path) -> None:
    """The folder appears only when it is whole, and from then on the hub is never asked again."""
    hub, errors = _library("huggingface_hub"), _library("huggingface_hub.errors")
    hub.logging.set_verbosity_error()
    partial = folder.with_name(f".{folder.name}")
    try:
        hub.hf_hub_download(model, _TOKENIZER, local_dir=partial, token=False)
        for name in _WEIGHTS:
            try:
                hub.hf_hub_download(model, name, local_dir=partial, token=False)
                break
            except errors.RemoteEntryNotFoundError:
                continue
        else:
            raise LookupError("it has no ONNX weights")
        partial.rename(folder)
    except Exception as error:
        shutil.rmtree(partial, ignore_errors=True)
        raise Failure(
            "semantic_download",
            f"Cannot download the model {model} ({_brief(error)}).",
            f"Check the network and `search.model`, which may also be a folder, {_TURN_OFF}",
        ) from None


def _library(name: str) -> Any:
    os.environ |= _QUIET
    try:
        return import_module(name)
    except ImportError:
        raise Failure(
            "semantic_missing",
            f"Search by meaning needs {name}, which is not installed.",
            f"Install metadocs again with its extra, as `.[semantic]`, {_TURN_OFF}",
        ) from None


def _unusable(folder: Path, cause: str) -> Failure:
    return Failure(
        "semantic_model",
        f"Cannot use the model in {folder}: {cause}.",
        f"Delete it if it was downloaded, set `search.model` to another, {_TURN_OFF}",
    )


def _brief(error: Exception) -> str:
    return shorten(one_line(str(error)) or type(error).__name__, 160).rstrip(".")
