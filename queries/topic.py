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
    def typed(cls, text: str) -> "Topic":
        """The topic for typed words. Its id is made of them, so that judgments find it again."""
        return cls("-".join(text.casefold().split()), text.strip())

    @property
    def text(self) -> str:
        return " ".join(part for part in (self.title, self.description, self.narrative) if part)
