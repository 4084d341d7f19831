"""Any server with OpenAI's Chat Completions API. Only llama.cpp is sent a non-standard field."""

import logging
from dataclasses import replace
from functools import cached_property

from metadocs.base.usage import Usage
from metadocs.config import Config
from metadocs.engines.base import Engine, EngineDown, Prompt, Reply, Unanswered, too_long
from metadocs.engines.keys import configured_key
from metadocs.engines.openai import outcome, truncation
from metadocs.engines.openai.server import ServerFacts, describe
from metadocs.engines.openai.transport import Deadline, Response, Transport, is_this_machine
from metadocs.engines.window import MOST_REPLY_TOKENS, Window

log = logging.getLogger(__name__)


class OpenAiEngine(Engine):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self._window = Window(config.context_tokens)
        self._server: ServerFacts | None = None

    def locate(self) -> str:
        if not self._config.base_url:
            raise EngineDown(
                "engine_missing",
                "The openai engine has no server.",
                "Set one with `metadocs config base_url URL`, such as http://localhost:8080/v1.",
            )
        return self._config.base_url

    def examine(self) -> str:
        server = self._described()
        # Some servers have no list of models, or refuse it to a key that a call accepts.
        harmless = ("engine_bad_url", "engine_logged_out")
        if isinstance(server.doubt, EngineDown) and server.doubt.problem.code not in harmless:
            raise server.doubt
        tokens = self._window.tokens
        window = f"a window of {tokens:,} tokens" if tokens else "window not stated"
        facts = [self.locate(), f"model {server.model}", window]
        if server.takes_grammar:
            facts.append("with a grammar")
        if server.doubt:
            facts.append("no list of models was given (try `metadocs doctor --call`)")
        return ", ".join(facts)

    def room(self, instructions: str) -> int | None:
        self._described()
        return self._window.room(instructions)

    def takes_several_calls(self) -> bool:
        # A model of one's own gains little, and llama.cpp may share one window among its calls.
        return not (is_this_machine(self.locate()) or self._described().is_llama)

    def complete(self, prompt: Prompt) -> Reply:
        deadline = Deadline(prompt.seconds_allowed(self._config.timeout))
        response, under_grammar = self._ask(prompt, deadline)
        if not outcome.is_answer(response):
            if (tokens := outcome.overflowed_window(response)) is not None:
                raise self._overflow(prompt, tokens, Usage())
            raise outcome.failure(response, self.locate())
        usage = self._check_all_was_read(prompt, outcome.usage_of(response), deadline)
        if not usage.input_tokens:
            usage = prompt.estimated_usage(response.text)
        return Reply(outcome.text_of(response, usage, under_grammar), usage)

    def _ask(self, prompt: Prompt, deadline: Deadline) -> tuple[Response, bool]:
        """The response, and whether the grammar shaped it."""
        server = self._described(deadline)
        if not (server.takes_grammar and prompt.grammar):
            return self._post(prompt, deadline), False
        response = self._post(
            prompt,
            deadline,
            grammar=prompt.grammar,
            # The grammar has no place for thoughts, and a small model can repeat itself for ever.
            chat_template_kwargs={"enable_thinking": False},
            max_tokens=MOST_REPLY_TOKENS,
        )
        overflowed = outcome.overflowed_window(response) is not None
        if overflowed or response.status not in (400, 422, 500):
            return response, True
        plain = self._post(prompt, deadline)
        if outcome.is_answer(plain):
            log.info("The server refused the grammar, so none is sent: %s.", response.said)
            self._server = replace(server, takes_grammar=False)
        return plain, False

    def _check_all_was_read(self, prompt: Prompt, usage: Usage, deadline: Deadline) -> Usage:
        """Returns the usage, with that of the check if one was needed."""
        counted = usage.input_tokens
        if not truncation.is_suspect(prompt, counted):
            return usage
        check = outcome.usage_of(self._post(truncation.padded(prompt), deadline, max_tokens=1))
        usage = Usage(counted + check.input_tokens, usage.output_tokens + check.output_tokens)
        if check.input_tokens and truncation.is_proven(counted, check.input_tokens):
            raise self._overflow(prompt, self._window.after_cut_to(counted, prompt), usage)
        return usage

    def _overflow(self, prompt: Prompt, tokens: int, usage: Usage) -> Unanswered:
        if tokens and not self._window.tokens:
            log.info("The server takes %d tokens. `context_tokens` can say so beforehand.", tokens)
        self._window.overflowed(prompt, tokens)
        return too_long(usage)

    def _post(self, prompt: Prompt, deadline: Deadline, **more: object) -> Response:
        messages = [
            {"role": "system", "content": prompt.instructions},
            {"role": "user", "content": prompt.text},
        ]
        request = {"model": self._described(deadline).model, "messages": messages, **more}
        return self._transport.send(f"{self.locate()}/chat/completions", deadline, request)

    def _described(self, deadline: Deadline | None = None) -> ServerFacts:
        if self._server is None:
            deadline = deadline or Deadline(self._config.timeout)
            self._server = describe(self._transport, self.locate(), self._config.model, deadline)
            self._window.narrow_to(self._server.window)
        return self._server

    @cached_property
    def _transport(self) -> Transport:
        return Transport(self.locate(), configured_key(self._config))
