"""From paths to the streams inside them: folders, standard input, compressed files and zip archives."""

import bz2
import gzip
import io
import lzma
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import IO
from zipfile import ZipFile, ZipInfo

from ...errors import CrisisrankError
from ..records import Record, Remark
from .formats import read_stream
from .limits import MAX_ARCHIVE_DEPTH
from .options import DEFAULTS, ReadOptions
from .problems import Unreadable, rejected, where
from .sheets import read_workbook
from .streams import READ_ERRORS, Origin, Stream

_DECOMPRESSORS = {rb"\x1f\x8b\x08": gzip.open, rb"BZh\d1AY": bz2.open, rb"\xfd7zXZ": lzma.open}
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_HIDDEN = re.compile(r"(?:^|/)(?:\.[^./]|__MACOSX/|~\$)")
_NOT_DATA = re.compile(
    r"\.(?:jpe?g|png|gif|webp|svg|ico|mp[34]|mov|webm|pdf|docx?|html?|css|md|py|ipynb|sh)$"
    r"|(?:^|/)(?:(?:readme|licen[cs]e)[\w-]*(?:\.txt|\.rst)?|thumbs\.db|desktop\.ini)$",
    re.IGNORECASE,
)
_TWITTER_ARCHIVE = re.compile(r"(.*/|)data/(?:manifest|tweets?|js/tweet_index)\.js")
_ARCHIVED_TWEETS = re.compile(r"data/(?:(?:community-)?tweets?(?:-part\d+)?|js/tweets/\w+)\.js$")


def read_files(paths: Iterable[str | Path], options: ReadOptions = DEFAULTS) -> Iterator[Record]:
    """The records of files, folders and "-" (standard input), in order and in bounded memory.

    A missing path raises at once. Any other trouble is a `Rejected` record, and reading goes on.
    """
    names = [str(path) for path in paths]
    for name in names:
        if name != "-" and not os.path.exists(name):
            raise CrisisrankError(f"{name} does not exist. Name a file or a folder, or - for standard input.")
    return chain.from_iterable(_read_path(name, options) for name in names)


def _read_path(path: str, options: ReadOptions) -> Iterator[Record]:
    source = "standard input" if path == "-" else path
    try:
        if path == "-":
            stdin = sys.stdin  # held, or Python's exit closes it under a waiting thread, and aborts
            yield from _read(Stream(stdin.buffer, Origin(live=True)), source, options)
        elif os.path.isdir(path):
            yield from _read_folder(path, options)
        else:
            with open(path, "rb") as file:
                origin = Origin(live=not file.seekable(), packed=os.path.getsize(path))
                yield from _read(Stream(file, origin), source, options)
    except READ_ERRORS as error:
        yield rejected(source, None, _reason(error))


def _read_folder(folder: str, options: ReadOptions) -> Iterator[Record]:
    failures: list[OSError] = []
    names = []
    seen: set[str] = set()
    for parent, folders, files in os.walk(folder, onerror=failures.append, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:  # a link back to a folder that has been read
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        names += [Path(parent, name).relative_to(folder).as_posix() for name in files]
    for failure in failures:
        yield rejected(failure.filename, None, _reason(failure))
    if not names:
        yield Remark("folders were empty", where(folder, None))
    for name in _data_files(names, folder):
        if isinstance(name, Remark):
            yield name
        else:
            yield from _read_path(os.path.join(folder, name), options)


def _data_files(names: list[str], source: str) -> Iterator[str | Remark]:
    """The files of a folder or zip to read. Of a Twitter archive, only the tweets: the rest is private."""
    archives = tuple(match[1] for name in names if (match := _TWITTER_ARCHIVE.fullmatch(name)))
    for name in sorted(names):
        if _HIDDEN.search(name):
            continue
        if _NOT_DATA.search(name) or (name.startswith(archives) and not _ARCHIVED_TWEETS.search(name)):
            yield Remark("files that hold no posts were skipped", where(os.path.join(source, name), None))
        else:
            yield name


def _read(stream: Stream, source: str, options: ReadOptions) -> Iterator[Record]:
    if stream.depth > MAX_ARCHIVE_DEPTH:
        raise Unreadable(f"archives are nested more than {MAX_ARCHIVE_DEPTH} deep; unpack it yourself first")
    for magic, decompress in _DECOMPRESSORS.items():
        if re.match(magic, stream.head):
            with decompress(stream) as file:
                yield from _read(Stream(file, stream.origin, stream.depth + 1), source, options)
            return
    if stream.head.startswith(_ZIP):
        yield from _read_zip(stream, source, options)
    else:
        yield from read_stream(stream, source, options)


def _read_zip(stream: Stream, source: str, options: ReadOptions) -> Iterator[Record]:
    with ExitStack() as stack:
        file: IO[bytes] = stream.file
        if stream.depth or stream.origin.live:  # a zip's list of files is at its end
            file = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(io.BufferedReader(stream), file)
        try:
            archive = stack.enter_context(ZipFile(file))
        except (NotImplementedError, ValueError) as error:
            raise Unreadable(f"the zip cannot be opened ({error})") from None
        stream.origin.check_room(sum(member.file_size for member in archive.infolist()))
        members: dict[str, list[ZipInfo]] = {}  # a zip that was appended to may hold a name twice
        for member in archive.infolist():
            members.setdefault(member.filename, []).append(member)
        names = [name for name in members if not name.endswith("/")]
        if "xl/workbook.xml" in names:
            yield from read_workbook(file, source, options)
        elif "mimetype" in names or "[Content_Types].xml" in names:
            raise Unreadable("this kind of office document cannot be read; save it as CSV or xlsx")
        else:
            for name in _data_files(names, source):
                if isinstance(name, Remark):
                    yield name
                else:
                    for member in members[name]:
                        yield from _read_member(archive, member, stream, f"{source}/{name}", options)


def _read_member(
    archive: ZipFile, member: ZipInfo, outer: Stream, source: str, options: ReadOptions
) -> Iterator[Record]:
    try:
        with archive.open(member) as file:
            yield from _read(Stream(file, outer.origin, outer.depth + 1), source, options)
    except (*READ_ERRORS, RuntimeError) as error:  # zipfile's RuntimeError: a password or an unknown method
        yield rejected(source, None, _reason(error))


def _reason(error: Exception) -> str:
    if isinstance(error, Unreadable):
        return str(error)
    return f"could not be read to its end ({getattr(error, 'strerror', None) or error})"
