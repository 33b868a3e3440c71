"""What the tests of the file readers share."""

import json
import tempfile
from pathlib import Path

from crisisrank.indexer.readers import ReadOptions, read_files
from crisisrank.indexer.records import Post, Rejected, Remark


class Loaded:
    def __init__(self, path, **options):
        self.records = list(read_files([path], ReadOptions(**options)))
        self.posts = self.of(Post)
        self.rejected = self.of(Rejected)
        self.ids = [post.id for post in self.posts]
        self.texts = [post.text for post in self.posts]
        self.times = [post.created_at for post in self.posts]
        self.notes = "\n".join(remark.message for remark in self.of(Remark))

    def of(self, kind):
        return [record for record in self.records if isinstance(record, kind)]


def load(content, **options):
    """Read text or bytes from a file whose name says nothing of its format."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "posts")
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return Loaded(path, **options)


def json_lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)
