"""Byte streams that can be looked into before they are read, and that stop a decompression bomb."""

import io
import lzma
import zlib
from dataclasses import dataclass
from typing import Any
from zipfile import BadZipFile

from .limits import FREE_EXPANSION_BYTES, MAX_EXPANSION
from .problems import Unreadable

HEAD_BYTES = 2**18
READ_ERRORS = (Unreadable, OSError, EOFError, UnicodeError, BadZipFile, zlib.error, lzma.LZMAError)


@dataclass
class Origin:
    """One file or pipe, and how far the archives in it have expanded."""

    live: bool  # a pipe: its next bytes may be long in coming
    packed: int = 0
    unpacked: int = 0

    def check_room(self, size: int) -> None:
        if self.unpacked + size > max(FREE_EXPANSION_BYTES, self.packed * MAX_EXPANSION):
            raise Unreadable(f"it unpacks to over {MAX_EXPANSION} times its size; unpack it yourself first")


class Stream(io.RawIOBase):
    """A binary file whose first bytes are in `head`. Of a pipe, no more than one line is waited for."""

    def __init__(self, file: Any, origin: Origin, depth: int = 0) -> None:
        self.file, self.origin, self.depth = file, origin, depth
        self._failure: Exception | None = None
        self.head = self._read_head()
        self._unread = self.head

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self._unread[: len(buffer)] or self._read(len(buffer))
        self._unread = self._unread[len(chunk) :]
        buffer[: len(chunk)] = chunk
        return len(chunk)

    def _read_head(self) -> bytes:
        head = b""
        try:
            while len(head) < HEAD_BYTES and (chunk := self._read(HEAD_BYTES)):
                head += chunk
                if self.origin.live and b"\n" in head.lstrip():
                    break
        except READ_ERRORS as error:
            self._failure = error  # raised once the bytes before the damage have been read
        return head

    def _read(self, size: int) -> bytes:
        if self._failure:
            raise self._failure
        chunk = self.file.read1(size)
        if self.depth:
            self.origin.check_room(len(chunk))
            self.origin.unpacked += len(chunk)
        elif self.origin.live:
            self.origin.packed += len(chunk)
        return chunk
