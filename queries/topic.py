"""What a user is looking for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Topic:
    """A TREC topic, or a few typed words as its title alone."""

    id: str
    title: str
    description: str = ""
    narrative: str = ""

    @classmethod
    def of(cls, topic: "str | Topic") -> "Topic":
        """A Topic as it is, or that of typed words. Its id is made of them, so that judgments find it again."""
        if isinstance(topic, Topic):
            return topic
        text = topic.encode(errors="replace").decode().strip()
        return cls("-".join(text.casefold().split())[:200], text)

    @property
    def text(self) -> str:
        return " ".join(part for part in (self.title, self.description, self.narrative) if part)
