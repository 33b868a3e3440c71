"""Where an index keeps each field."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..errors import CrisisrankError
from ..mappings.fields import SIGNAL_NAMES, post_mapping
from .filters import CASELESS

ROOT = "crisisrank"  # the object under which `enrich` puts our fields

_KNOWN = {*post_mapping()["properties"], *(f"signals.{name}" for name in SIGNAL_NAMES)} - {"signals"}


@dataclass(frozen=True)
class FieldNames:
    """Our field names, unless `renamed` gives the host's own or `root` names an object that holds them.

    A signal is renamed as "signals.need". `has_location` and `has_organization` may be renamed to a
    boolean or to a keyword field that lists names.
    """

    renamed: Mapping[str, str] = field(default_factory=dict)
    root: str = ""

    def __post_init__(self) -> None:
        if unknown := set(self.renamed) - _KNOWN:
            raise CrisisrankError(
                f"{min(unknown)!r} is not one of crisisrank's fields.\n"
                'Map its names to yours, as in FieldNames({"embedding": "my_vector"}).'
            )

    def __getitem__(self, name: str) -> str:
        return self.renamed.get(name, f"{self.root}.{name}" if self.root else name)

    def keyword(self, name: str) -> str:
        """The field that a filter on `name` matches."""
        return self[name] + (".lower" if name in CASELESS and name not in self.renamed else "")
