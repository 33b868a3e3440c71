"""Bytes to text, and text to lines."""

from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from ...errors import CrisisrankError
from .limits import MAX_RECORD_CHARACTERS, MAX_TYPED_FILE_BYTES

WESTERN = "cp1252"
_UNICODE = ["utf_8", "utf_16"]


def encoding_of(sample: bytes) -> str:
    """Unicode, or what Excel and Notepad save in western locales. Other code pages cannot be told apart."""
    if sample.isascii():
        return "utf_8"
    from charset_normalizer import from_bytes

    # Any bytes pass for cp1252, so one stray byte would garble a whole file of UTF-8.
    allowed = [*_UNICODE, WESTERN] if sample.decode(errors="ignore").isascii() else _UNICODE
    match = from_bytes(sample, cp_isolation=allowed, threshold=9).best()
    return match.encoding if match else "utf_8"


def read_text(path: str | Path) -> str:
    """The text of a small file that a person typed or saved, with plain line ends."""
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_TYPED_FILE_BYTES + 1)
        if len(data) > MAX_TYPED_FILE_BYTES:
            raise CrisisrankError(f"{path} is over {MAX_TYPED_FILE_BYTES >> 20} MB. Is it the right file?")
        text = data.decode(encoding_of(data))
    except FileNotFoundError:
        raise CrisisrankError(f"{path} does not exist. Check the file's name.") from None
    except OSError as error:
        raise CrisisrankError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise CrisisrankError(f"{path} is not text. Save it as UTF-8.") from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def bounded_lines(text: TextIO) -> Iterator[str | None]:
    """Each line as soon as it is there, and None for one that is over the limit."""
    while line := text.readline(MAX_RECORD_CHARACTERS):
        if len(line) < MAX_RECORD_CHARACTERS or line.endswith("\n"):
            yield line.removeprefix("\ufeff")
        else:
            yield None
            while line and not line.endswith("\n"):
                line = text.readline(2**20)
