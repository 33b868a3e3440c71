import json
import sys

from ..records import Rejected
from .options import DEFAULTS
from .shapes import read_mapping


def read_files(paths, options=DEFAULTS):
    for path in paths:
        with open(sys.stdin.fileno() if path == "-" else path, encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                try:
                    if line.strip():
                        yield from read_mapping(json.loads(line), options, str(path), number)
                except (ValueError, KeyError) as error:
                    yield Rejected(str(path), number, str(error), line)
