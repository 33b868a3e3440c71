"""The objects of a JSON text, one at a time: JSON Lines, arrays of any size, or objects end to end.

A streaming parser would stop at the first damaged record. This finds the next one, and knows its line.
"""

import io
import json
import re
from collections import deque
from collections.abc import Iterator
from typing import Any, TextIO

import orjson

from .limits import MAX_RECORD_CHARACTERS, RECORD_TOO_LONG
from .problems import Unreadable

Scanned = tuple[int, str, dict[str, Any] | Unreadable]  # line, raw text, and the object or what is wrong

_PIECE = 2**18
_BETWEEN = re.compile(r"[\s,;\[\]\ufeff\x1e]*")
_OPENS_BLOCK = re.compile(r"\{[ \t]*\n")
_LANDMARK = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|[{}]|\n[ \t]*(?=\{)')
_NOT_AN_OBJECT = re.compile(r"(?:[^\n,]|,(?! ?\{))*+")
_decode = json.JSONDecoder().raw_decode


class JsonScanner:
    def __init__(self, text: TextIO, *, in_script: bool = False) -> None:
        """In a script, the JSON is what follows the first equals sign."""
        self._text = text
        self._returned: deque[str] = deque()
        self._buffer = ""
        self._at = 0
        self._line = 1
        self._indent = 0
        self._open_arrays = 0
        self._ended = False
        while in_script and (character := text.read(1)) not in "=":
            self._line += character == "\n"

    def __iter__(self) -> Iterator[Scanned]:
        damaged = False
        while True:
            if self._at == len(self._buffer) and not self._open_arrays:
                yield from self._whole_lines()
            if not self._find_record():
                break
            line = self._line
            if found := self._parse():
                value, end = found
                if end - self._at > MAX_RECORD_CHARACTERS:
                    value = Unreadable(RECORD_TOO_LONG)
                damaged = damaged or isinstance(value, Unreadable)
                yield line, self._take(end), value
                self._trim()
            elif len(self._buffer) - self._at <= MAX_RECORD_CHARACTERS:
                self._read_more()
            elif self._open_arrays or self._buffer.find("\n", self._at, -1) >= 0:
                yield (
                    line,
                    "",
                    Unreadable(f"{RECORD_TOO_LONG}, so the rest was not read; split it into JSON Lines"),
                )
                return
            else:
                yield line, "", Unreadable(RECORD_TOO_LONG)
                self._skip_line()
        if self._open_arrays > 0 and not damaged:
            yield self._line, "", Unreadable("the file ends before its array does, so it may be cut off")

    def _whole_lines(self) -> Iterator[Scanned]:
        """The quick way through JSON Lines. The first line that is not one sound object stays in the buffer."""
        while (raw := self._read_piece()).startswith("{") and raw.endswith("}\n"):
            try:
                value = orjson.loads(raw)
            except orjson.JSONDecodeError:  # it also refuses NaN and half emoji, which json accepts
                break
            if type(value.get("id")) is float:  # it rounds whole numbers of over 64 bits
                break
            yield self._line, raw, value
            self._line += 1
        self._buffer, self._at = raw, 0

    def _find_record(self) -> bool:
        """Pass over the brackets, commas and space between records. False at the end of the text."""
        while True:
            match = _BETWEEN.match(self._buffer, self._at)
            if match and match[0]:
                between = self._take(match.end())
                self._open_arrays = max(0, self._open_arrays + between.count("[") - between.count("]"))
                self._indent = len(between) - between.rfind("\n") - 1
            if self._at < len(self._buffer):
                return True
            self._buffer, self._at = self._read_piece(), 0
            if not self._buffer:
                return False

    def _parse(self) -> tuple[dict[str, Any] | Unreadable, int] | None:
        """The next record and where it ends, or None when more text is needed to tell."""
        if self._buffer[self._at] != "{":
            problem = "not a JSON object"
        else:
            try:
                return _decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                if error.pos == len(self._buffer) and not self._ended:
                    return None
                problem = "the JSON is damaged or cut off"
            except RecursionError:
                problem = "the JSON is nested too deeply"
            except ValueError:
                problem = "a number is too long"
        end = self._end_of_damage()
        if end is None and not self._ended:
            return None
        return Unreadable(problem), end or len(self._buffer)

    def _end_of_damage(self) -> int | None:
        """A line's end in JSON Lines. Elsewhere, where the braces close or the next record's line starts."""
        buffer, start = self._buffer, self._at
        if not self._open_arrays and not _OPENS_BLOCK.match(buffer, start):
            return buffer.find("\n", start) + 1 or None
        if buffer[start] != "{":
            match = _NOT_AN_OBJECT.match(buffer, start)
            return match.end() if match and match.end() < len(buffer) else None
        depth = 0
        for landmark in _LANDMARK.finditer(buffer, start):
            mark = landmark[0]
            depth += (mark == "{") - (mark == "}")
            if depth == 0:
                return landmark.end()
            if mark[0] == "\n" and len(mark) - 1 <= self._indent:
                return landmark.start()
        return None

    def _read_more(self) -> None:
        """Double the unfinished record, but do not keep a pipe waiting past a line that may finish it."""
        pieces = [self._buffer[self._at :]]
        size = len(pieces[0])
        one_line = "\n" not in pieces[0]
        wanted = min(max(2 * size, 4096), MAX_RECORD_CHARACTERS + 1)
        while size < wanted and not self._ended:
            piece = self._read_piece()
            pieces.append(piece)
            size += len(piece)
            self._ended = not piece
            if (one_line and piece.endswith("\n")) or (size < _PIECE and piece.startswith(("{", "}"))):
                break
        self._buffer, self._at = "".join(pieces), 0

    def _read_piece(self) -> str:
        return self._returned.popleft() if self._returned else self._text.readline(_PIECE)

    def _trim(self) -> None:
        """After a record, drop a finished line. Give back a long buffer, since each error counts its lines."""
        if self._at == len(self._buffer) - 1 and self._buffer.endswith("\n"):
            self._take(len(self._buffer))
            self._indent = 0
        elif len(self._buffer) > 2 * _PIECE:
            rest = io.StringIO(self._buffer[self._at :])
            self._returned.extendleft(reversed(list(iter(lambda: rest.readline(_PIECE), ""))))
            self._buffer, self._at, self._ended = "", 0, False

    def _take(self, end: int) -> str:
        taken = self._buffer[self._at : end]
        self._at = end
        self._line += taken.count("\n")
        return taken

    def _skip_line(self) -> None:
        if not self._take(len(self._buffer)).endswith("\n"):
            while (piece := self._read_piece()) and not piece.endswith("\n"):
                pass
            self._line += 1
