"""The editing and shell tools that most agents have, under their several names."""

from metadocs.base.loose_json import at, text_at
from metadocs.sources.work.recorder import WorkRecorder

SHELLS = ("bash", "shell", "run_shell_command", "run_terminal_cmd", "run_terminal_command_v2")
EDITORS = (
    *("edit", "multiedit", "write", "create", "replace", "write_file", "search_replace"),
    *("edit_file", "edit_file_v2", "text_editor", "str_replace_editor", "apply_patch", "patch"),
    "editor",
)
_PATH_KEYS = ("file_path", "filePath", "path", "target_file", "relativeWorkspacePath")


def take_finished_call(
    work: WorkRecorder, name: str, arguments: object, output: str, exit_code: int | None
) -> None:
    """Not for a call that was refused, or that the agent could not carry out."""
    if name in SHELLS and not (at(arguments, "is_background") or at(arguments, "detach")):
        folder = _first_text(arguments, ("workdir", "dir_path", "directory", "cwd"))
        work.ran(text_at(arguments, "command"), output, exit_code, folder)
    elif name in EDITORS and not exit_code and at(arguments, "command") != "view":
        work.edited(_first_text(arguments, _PATH_KEYS))
        work.patched(text_at(arguments) or _first_text(arguments, ("patchText", "input", "patch")))


def exit_code_in(value: object, *steps: str) -> int | None:
    found = at(value, *steps)
    return found if isinstance(found, int) else None


def _first_text(arguments: object, keys: tuple[str, ...]) -> str:
    return next(filter(None, (text_at(arguments, key) for key in keys)), "")
