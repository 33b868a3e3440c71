"""The CNN's review as a file: qrels, with each post's text in a comment above its line."""

from collections.abc import Sequence
from pathlib import Path

from ..errors import CrisisrankError
from ..language.word2vec import Drawn
from ..search import Collection
from ..search.facts import FACTS
from ..search.formats import harmless
from .feedback import stored_spellings
from .trec import qrels_lines, read_qrels

_PREAMBLE = (
    "# Change the last 1 to 0 under each post that cannot be checked. Then give this file to --review.\n"
)


def write_review(path: Path, candidates: Sequence[Drawn]) -> None:
    """An existing file is an error, since it may hold somebody's work."""
    with path.open("x", encoding="utf-8") as file:
        file.write(_PREAMBLE)
        for post in candidates:
            file.write(f"\n# {harmless(' '.join(post.text.split()))}\n")
            file.writelines(qrels_lines({FACTS: {post.id: 1}}))


def read_review(path: Path, posts: Collection) -> dict[str, bool]:
    grades = read_qrels(path).get(FACTS)
    if not grades:
        raise CrisisrankError(f"{path} has no line for the topic {FACTS}.\nMake it with --write-review FILE.")
    ids = stored_spellings(posts, set(grades))
    return {ids.get(word, word): grade > 0 for word, grade in grades.items()}
