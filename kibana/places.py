"""Puts a collection's place names on the map, choosing among namesakes by the region that it is about.

A town's claim to a name is its population times its closeness to the collection's other names. It
competes with its namesakes and with a local place that the gazetteer lacks, and must win clearly.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np

from ..engines.snapshot import EARTH_RADIUS_KM
from ..mappings.fields import Document
from .gazetteer import Area, Gazetteer, Town, load_gazetteer, name_key

REACH_KM = 120  # a name's support for the towns around it falls by e at this distance
SAME_SPOT_KM = 25
FULL_SUPPORT = 0.15  # the share of all evidence that makes a town wholly of the region
IN_STATE, ELSEWHERE = 0.3, 0.002  # closeness, where a town among the collection's others has 1
STATE_KM2 = 200_000  # to be in a country that is larger than this is worth less than IN_STATE
CITY_STATE_KM2 = 1200  # a smaller country is placed as its town of the same name
FEWEST_PEOPLE = 2000  # GeoNames has 0 for many villages
UNLISTED = 300  # the claim of a local place that the gazetteer lacks
OTHER_NAME = 0.2  # the worth of a former name, a translation or a code
ALIKE = 0.6  # how much of two names must match for one to be a spelling of the other
SHORTEST = 3  # letters
CODE_LENGTH = 4  # other names this short are mostly airports' codes and abbreviations
WELL_KNOWN = 500_000  # people; a smaller town is seldom named in another country's disaster
CERTAINTY = 0.8
WITNESSES = 300  # the most frequent names, which settle the region
ROUNDS = 3  # of weighing the names by the region, and the region by the names

Point = tuple[float, float]  # latitude and longitude

_GENERIC = re.compile(r"^(?:downtown|city of|town of) | (?:city|town|village|district|area)$", re.IGNORECASE)


@dataclass(frozen=True)
class _Name:
    """A name and what it may mean."""

    area: Area | None
    towns: list[Town]
    sizes: list[float]
    local: list[bool]  # whether only people nearby would call the town so


class Region:
    """What the names of a collection say about where it is."""

    def __init__(self, posts: Iterable[Document]) -> None:
        self._gazetteer = load_gazetteer()
        self._placed: dict[str, Town | None] = {}
        self._areas: dict[Area, float] = defaultdict(float)
        self._keys, self._points, self._weights = np.array([], str), _points([]), np.zeros(0)
        self._total = 1.0
        # The root keeps one name from drowning the rest, and copies of a post speak once.
        mentions = {(post["group"], name.casefold()) for post in posts for name in post["locations"]}
        counts = Counter(name for _, name in sorted(mentions)).most_common(WITNESSES)
        witnesses = [(name, _read(self._gazetteer, name), math.sqrt(count)) for name, count in counts]
        for _ in range(ROUNDS):
            self._weigh(witnesses)

    def place(self, name: str) -> Town | None:
        """The town that a name means here. None for a country or a state, and whenever there is doubt."""
        if name not in self._placed:
            self._placed[name] = self._choose(name)
        return self._placed[name]

    def _choose(self, name: str) -> Town | None:
        meanings = _read(self._gazetteer, name)
        if not meanings.towns:
            return None
        chances = self._chances(name, meanings)
        best = meanings.towns[int(chances.argmax())]
        same_spot = distances(_points([best]), _points(meanings.towns))[0] < SAME_SPOT_KM
        return best if chances[same_spot].sum() >= CERTAINTY else None

    def _chances(self, name: str, meanings: _Name) -> np.ndarray:
        others = self._weights * (self._keys != _own_key(name))  # a name is no witness for itself
        nearby = np.exp(-distances(_points(meanings.towns), self._points) / REACH_KM) @ others
        countries = np.array([self._areas[Area(town.country)] for town in meanings.towns])
        states = np.array([self._areas[Area(t.country, t.state)] if t.state else 0 for t in meanings.towns])
        km2 = np.array([self._gazetteer.km2[town.country] for town in meanings.towns])
        in_country = IN_STATE * STATE_KM2 / np.maximum(km2, STATE_KM2)
        near, state, country = (
            np.minimum(1, support / (FULL_SUPPORT * self._total)) ** 2
            for support in (nearby, states, countries)
        )
        sizes = np.array(meanings.sizes)
        afar = IN_STATE * state + in_country * country + ELSEWHERE * np.minimum(1, sizes / WELL_KNOWN)
        claims = sizes * (near + afar * np.logical_not(meanings.local))
        return claims / (claims.sum() + UNLISTED)

    def _weigh(self, witnesses: Sequence[tuple[str, _Name, float]]) -> None:
        """Share out each name's weight among its meanings, by the region as it stands."""
        areas: dict[Area, float] = defaultdict(float)
        votes: list[tuple[str, Town, float]] = []
        for name, meanings, weight in witnesses:
            if meanings.towns:
                for town, chance in zip(meanings.towns, self._chances(name, meanings), strict=True):
                    if chance > 0.05:
                        votes.append((_own_key(name), town, weight * chance))
            elif meanings.area and meanings.area.country:
                for area in {Area(meanings.area.country), Area(meanings.area.country, meanings.area.state)}:
                    areas[area] += weight
        self._total = max(1.0, sum(w for _, _, w in votes) + sum(w for a, w in areas.items() if not a.state))
        self._areas = areas
        self._keys = np.array([key for key, _, _ in votes], str)
        self._points = _points([town for _, town, _ in votes])
        self._weights = np.array([weight for _, _, weight in votes])


def distances(these: Sequence[Point], those: Sequence[Point]) -> np.ndarray:
    """In km, with a row for each of these."""
    lat, lon = np.radians(these).reshape(-1, 2).T[:, :, None]
    other_lat, other_lon = np.radians(those).reshape(-1, 2).T[:, None, :]
    cosine = np.sin(lat) * np.sin(other_lat) + np.cos(lat) * np.cos(other_lat) * np.cos(lon - other_lon)
    return EARTH_RADIUS_KM * np.arccos(np.clip(cosine, -1, 1))


def _own_key(name: str) -> str:
    return name_key(_GENERIC.sub("", name.partition(",")[0].strip()))


def _read(gazetteer: Gazetteer, name: str) -> _Name:
    head, _, rest = (part.strip() for part in name.partition(","))
    area = gazetteer.area(head)
    if area and not (area.country and gazetteer.km2[area.country] < CITY_STATE_KM2):
        return _Name(area, [], [], [])
    if not gazetteer.towns(head) and not gazetteer.area(bare := _GENERIC.sub("", head)):
        head = bare
    key, within = name_key(head), area or gazetteer.area(rest)
    found = [
        (town, main)
        for town, main in gazetteer.towns(head)
        if len(key) >= SHORTEST and (not within or within.holds(town)) and (main or _is_in_use(key, town))
    ]
    sizes = [max(town.people, FEWEST_PEOPLE) * (1 if main else OTHER_NAME) for town, main in found]
    local = [not main and len(key) <= CODE_LENGTH for _, main in found]
    return _Name(within, [town for town, _ in found], sizes, local)


def _is_in_use(other_name: str, town: Town) -> bool:
    """A small town's other name is either a form of its name, or most likely long forgotten."""
    main = name_key(town.name)
    return (
        town.people >= WELL_KNOWN
        or main.startswith(other_name)
        or SequenceMatcher(None, other_name, main).ratio() >= ALIKE
    )


def _points(towns: Sequence[Town]) -> list[Point]:
    return [(town.lat, town.lon) for town in towns]
