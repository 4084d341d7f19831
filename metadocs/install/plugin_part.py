"""Our plugin for OpenCode, which has no command hooks. The whole file is ours."""

import json
import re
from pathlib import Path

from metadocs.install.part import Part, Unusable, Wanted

_MARK = "// Written by `metadocs install`"
_LAUNCHER = re.compile(r'^const LAUNCHER = ("(?:[^"\\\n]|\\["\\])*")', re.MULTILINE)


class PluginPart(Part):
    gives = "plugin"
    is_the_whole_file = True

    def wire(self, text: str, wanted: Wanted) -> str:
        if text.strip() and not text.startswith(_MARK):
            raise Unusable("it is a plugin that `install` did not write")
        source = Path(__file__).with_name("opencode.js").read_text(encoding="utf-8")
        return source.replace('"LAUNCHER"', json.dumps(wanted.launcher, ensure_ascii=False))

    def unwire(self, text: str, original: str = "") -> str:
        return "" if text.startswith(_MARK) else text

    def launchers(self, text: str) -> set[str]:
        return set(map(json.loads, _LAUNCHER.findall(text))) if text.startswith(_MARK) else set()
