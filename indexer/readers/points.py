"""A latitude and a longitude, however a file writes them."""

import re
import unicodedata
from typing import Any

from .problems import Unreadable

_DEGREES = re.compile(r"'?([-+]?(?:\d++(?:[.,]\d++)?|[.,]\d++)(?:E[-+]?\d+)?) ?°? ?([NSEW]?)")
_NUMBER = r"([-+]?\d+(?:\.\d+)?)"
_WELL_KNOWN_TEXT = re.compile(rf"POINT ?\({_NUMBER} {_NUMBER}\)", re.IGNORECASE)
_PAIR = re.compile(rf"['(\[]?{_NUMBER}[,; ] ?{_NUMBER}[)\]]?")


def point_of(value: Any) -> dict[str, float] | None:
    """From named parts, GeoJSON, well-known text or a pair. None when the value is about something else."""
    if isinstance(value, dict):
        return _from_mapping(value)
    if isinstance(value, str):
        if match := _WELL_KNOWN_TEXT.fullmatch(value):
            return _point(match[2], match[1])
        if match := _PAIR.fullmatch(value):
            return _from_pair(match[1], match[2])
    if isinstance(value, list) and len(value) == 2:
        return _from_pair(*value)
    raise Unreadable("they are not a latitude and a longitude")


def _from_mapping(value: dict[str, Any]) -> dict[str, float] | None:
    lat = value.get("lat", value.get("latitude"))
    lon = value.get("lon", value.get("lng", value.get("longitude")))
    if lat is not None or lon is not None:
        return _point(lat, lon)
    inner = value.get("coordinates")
    if isinstance(inner, dict):
        return _from_mapping(inner)
    if isinstance(inner, list) and len(inner) in (2, 3):
        return _point(inner[1], inner[0])
    return None


def _from_pair(first: Any, second: Any) -> dict[str, float]:
    """Tools write a bare pair in either order, so only a longitude beyond 90 settles it."""
    if abs(_degrees(first)) > 90:
        return _point(second, first)
    if abs(_degrees(second)) > 90:
        return _point(first, second)
    raise Unreadable("a bare pair does not say which is the latitude; give each its own column")


def _point(lat: Any, lon: Any) -> dict[str, float]:
    point = {"lat": _degrees(lat), "lon": _degrees(lon)}
    if not (abs(point["lat"]) <= 90 and abs(point["lon"]) <= 180):
        raise Unreadable("they are not on Earth")
    return point


def _degrees(value: Any) -> float:
    if type(value) is float:
        return value
    match = _DEGREES.fullmatch(
        unicodedata.normalize("NFKC", str(value)[:100]).replace("\u2212", "-").strip().upper()
    )
    if not match:
        raise Unreadable("they are not a latitude and a longitude")
    degrees = float(match[1].replace(",", "."))
    return -abs(degrees) if match[2] in ("S", "W") else degrees
