"""Telling a line of source or of a document, which `cat` or `grep` shows, from a printed error."""

from metadocs.base.patterns import lazy_pattern

# What grep, `cat -n` and diff put in front of a line.
_PREFIX = lazy_pattern(r"(?:[^\s:]{1,200}\.\w+[:-])?(?:\s*\d+[:\t-])?(?:[+-](?! [^ ]))?\s*")
_SOURCE = lazy_pattern(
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
    prefix = _PREFIX.match(line)
    return bool(_SOURCE.match(line[prefix.end() if prefix else 0 :]))
