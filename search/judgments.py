"""Which posts are relevant to a topic, as users have said. Kept in the index's notes."""

from collections.abc import Mapping

from ..engines.engine import Engine
from ..errors import CrisisrankError

_TOPICS = "judged topics"


def record(engine: Engine, topic: str, judgments: Mapping[str, bool | None]) -> None:
    """None withdraws a judgment. Nothing is recorded if a post is unknown."""
    if not topic:
        raise CrisisrankError("A judgment is for one search. Give the words searched for, or a topic.")
    if unclear := [value for value in judgments.values() if value not in (True, False, None)]:
        raise CrisisrankError(f"{unclear[0]!r} is not a judgment. Use True, False, or None to withdraw one.")
    judgments = {str(id): relevant for id, relevant in judgments.items()}
    ids = [id for id, relevant in judgments.items() if relevant is not None]
    if unknown := sorted(set(ids) - stored_ids(engine, ids)):
        more = f" and {len(unknown) - 1} more" if len(unknown) > 1 else ""
        raise CrisisrankError(
            f"{engine.name} has no post {unknown[0]}{more}, so nothing was recorded.\nCheck the id."
        )
    if not engine.notes.get(_TOPICS, [topic]):
        engine.notes.put(_TOPICS, {topic: True})
    engine.notes.put(
        _kind(topic), {id: None if value is None else bool(value) for id, value in judgments.items()}
    )


def of_topic(engine: Engine, topic: str) -> dict[str, bool]:
    return engine.notes.all(_kind(topic))


def of_all_topics(engine: Engine) -> dict[str, dict[str, bool]]:
    return {topic: found for topic in engine.notes.all(_TOPICS) if (found := of_topic(engine, topic))}


def stored_ids(engine: Engine, ids: list[str]) -> set[str]:
    return {id for start in range(0, len(ids), 2000) for id in engine.get(ids[start : start + 2000])}


def _kind(topic: str) -> str:
    return f"judgments of {topic}"
