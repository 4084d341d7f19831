"""The server's input, in which a request that is too large gives way to one that says so."""

import io
import json
import re
from typing import TYPE_CHECKING, BinaryIO

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

MAX_REQUEST_BYTES = 16 * 2**20
# No tool has this name.
TOO_LARGE = "(too large)"

_END_BYTES = 4096
_ID = rb'"id"\s*:\s*(-?\d+|"[^"\\]*")'
_SHORT_MEMBER = rb'"\w+"\s*:\s*"[^"\\]*"'
# Before the parameters or after them, and never among them.
_ID_FIRST = re.compile(rb"\A\s*\{\s*(?:%b\s*,\s*)*%b" % (_SHORT_MEMBER, _ID))
_ID_LAST = re.compile(rb"%b\s*(?:,\s*%b\s*)*\}\s*\Z" % (_ID, _SHORT_MEMBER))
_META = "io.modelcontextprotocol"
_VERSION = re.compile(rb'"%b/protocolVersion"\s*:\s*"([\w-]+)"' % _META.encode())


class BoundedRequests(io.RawIOBase):
    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._request = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        if not (count := self._request.readinto(buffer)):
            self._request = io.BytesIO(self._next_request())
            count = self._request.readinto(buffer)
        return count

    def _next_request(self) -> bytes:
        while len(line := self._stream.readline(MAX_REQUEST_BYTES + 1)) > MAX_REQUEST_BYTES:
            start, end = line[:_END_BYTES], line[-_END_BYTES:]
            while not end.endswith(b"\n") and (more := self._stream.readline(2**16)):
                end = (end + more)[-_END_BYTES:]
            # One with no id expects no answer.
            if found := _ID_FIRST.match(start) or _ID_LAST.search(end):
                return _stand_in(found[1], start + end)
        return line


def _stand_in(request_id: bytes, ends: bytes) -> bytes:
    params: dict[str, object] = {"name": TOO_LARGE}
    # Newer clients name the protocol in each request, and the SDK then insists on it.
    if version := _VERSION.search(ends):
        protocol = {f"{_META}/protocolVersion": version[1].decode()}
        params["_meta"] = {**protocol, f"{_META}/clientCapabilities": {}}
    call = b'{"jsonrpc":"2.0","id":%b,"method":"tools/call","params":%b}\n'
    return call % (request_id, json.dumps(params).encode())
