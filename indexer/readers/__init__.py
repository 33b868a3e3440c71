"""Files of posts in, records out. The format is chosen by content."""

from .files import read_files
from .options import ReadOptions
from .shapes import read_mapping
from .text import read_text
from .times import parse_time

__all__ = ["ReadOptions", "parse_time", "read_files", "read_mapping", "read_text"]
