"""Topics from a file, and the standard ones that come with crisisrank."""

from collections.abc import Sequence
from pathlib import Path

from ..errors import CrisisrankError
from ..queries import Topic

STANDARD = "standard"


def load_topics(source: str | Path = STANDARD, ids: Sequence[str] = ()) -> list[Topic]:
    """The topics of a file, or the standard ones; only those with the given ids, if any are given."""
    from ..indexer.readers.topics import read_topics

    standard = source == STANDARD and not Path(source).is_file()
    topics = read_topics(Path(__file__).parent / "data" / "topics.txt" if standard else source)
    known = {topic.id: topic for topic in topics}
    if unknown := [id for id in ids if id not in known]:
        raise CrisisrankError(f"There is no topic {unknown[0]!r}. The topics are {', '.join(known)}.")
    return [known[id] for id in dict.fromkeys(ids)] or topics
