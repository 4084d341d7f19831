"""Any program: the prompt on its standard input, the reply on its standard output."""

from metadocs.engines.base import Engine, EngineDown, Prompt, Reply
from metadocs.engines.launch import find_program, launch, split_command

_REMEDY = "Set it with `metadocs config engine_command CMD`."


class CommandEngine(Engine):
    def locate(self) -> str:
        if not (argv := split_command(self._config.engine_command)):
            raise EngineDown("engine_missing", "The command engine has no command.", _REMEDY)
        return find_program(argv[0], _REMEDY)

    def takes_several_calls(self) -> bool:
        return True

    def complete(self, prompt: Prompt) -> Reply:
        seconds = prompt.seconds_allowed(self._config.timeout)
        arguments = split_command(self._config.engine_command)[1:]
        result = launch([self.locate(), *arguments], prompt.whole, seconds)
        if result.code:
            raise EngineDown(
                "engine_failed",
                f"The engine command exited with status {result.code}: {result.complaint}",
                "Mend the command, then run again. The dialogue stays pending.",
                unexplained=True,
            )
        return Reply(result.text, prompt.estimated_usage(result.text))
