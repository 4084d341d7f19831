"""Any program: the prompt on its standard input, the reply on its standard output."""

from metadocs.base.usage import CHARS_PER_TOKEN, Usage
from metadocs.config import Config
from metadocs.engines.base import Engine, EngineDown, Prompt, Reply
from metadocs.engines.launch import find_program, launch, split_command

_REMEDY = "Set it with `metadocs config engine_command CMD`."


class CommandEngine(Engine):
    def __init__(self, config: Config) -> None:
        self._argv = split_command(config.engine_command)
        self._timeout = config.timeout

    def locate(self) -> str:
        if not self._argv:
            raise EngineDown("engine_missing", "The command engine has no command.", _REMEDY)
        return find_program(self._argv[0], _REMEDY)

    def examine(self) -> str:
        return self.locate()

    def takes_several_calls(self) -> bool:
        return True

    def complete(self, prompt: Prompt) -> Reply:
        seconds = prompt.seconds_allowed(self._timeout)
        result = launch([self.locate(), *self._argv[1:]], prompt.whole, seconds)
        if result.code:
            raise EngineDown(
                "engine_failed",
                f"The engine command exited with status {result.code}: {result.complaint}",
                "Mend the command, then run again. The dialogue stays pending.",
                unexplained=True,
            )
        tokens = (len(text) // CHARS_PER_TOKEN for text in (prompt.whole, result.text))
        return Reply(result.text, Usage(next(tokens), next(tokens), estimated=True))
