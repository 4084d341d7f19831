"""Telling a line of source or of a document, which `cat` or `grep` shows, from a printed error."""

import re

# What grep, `cat -n` and diff put in front of a line.
_PREFIX = r"(?:[^\s:]{1,200}\.\w+[:-])?(?:\s*\d+[:\t-])?(?:[+-](?! [^ ]))?\s*"
_SOURCE = (
    # A comment, or markdown.
    r"//|/\*|\*\*|#+ |\"\"\"|> \"|[-*] .*`"
    r"|(?:raise|throw|return|assert|echo|printf?|if|elif|case|const|let|var|def|func|fn)[ (]"
    # An assignment, a call with a string, or a string by itself. A colon would make it a report.
    r"|[\w.\[\], ]+ [:+]?= "
    r"|[^:\"'`]*(?:::[^:\"'`]*)*[\w!]\([^:\"'`]*[\"'`]"
    r"|[fr]?[\"'`][^\"]*[\"'`][,;)+ ]*$"
    # A field of a literal.
    r"|[\"']?\w+[\"']?: +[\"'`].* .*[\"'`],$"
)


def is_source(line: str) -> bool:
    prefix = re.match(_PREFIX, line)
    return bool(re.match(_SOURCE, line[prefix.end() if prefix else 0 :]))
