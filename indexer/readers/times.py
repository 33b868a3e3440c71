from datetime import UTC, datetime

from .options import DEFAULTS


def parse_time(text, options=DEFAULTS):
    time = datetime.fromisoformat(text)
    return time.replace(tzinfo=time.tzinfo or options.zone).astimezone(UTC).isoformat()[:19] + "Z"
