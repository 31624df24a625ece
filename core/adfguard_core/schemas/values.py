"""Whether an exported value fits a column's type."""

import json
import math
import re
from collections.abc import Callable
from datetime import datetime
from typing import Any

from adfguard_core.ids import GUID

LARGEST_BYTES = 1 << 20
"""ADX's default MaxValueSize."""

_INTEGER = re.compile(r"[-+]?\d{1,100}", re.ASCII)
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?", re.ASCII | re.IGNORECASE)
_NOT_FINITE = re.compile(r"nan|[-+]?inf(inity)?", re.ASCII | re.IGNORECASE)
_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ].+)?", re.ASCII)
_TIMESPAN = re.compile(r"-?(?:(\d{1,8})\.)?([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:\.\d+)?)?", re.ASCII)
_TICKS_A_SECOND = 10**7


def misfit(kind: str, value: Any) -> str | None:
    """What is wrong, in words that never hold the value. An export writes a missing value as null or as no text."""
    return None if value is None or value == "" else _CHECKS[kind](value)


def _whole(bits: int) -> Callable[[Any], str | None]:
    limit = 1 << bits - 1

    def check(value: Any) -> str | None:
        if (type(value) is str and _INTEGER.fullmatch(value)) or (type(value) is float and value.is_integer()):
            value = int(value)
        if type(value) is not int:
            return "are not whole numbers"
        return None if -limit <= value < limit else f"overflow {bits} bits"

    return check


_long = _whole(64)


def _real(value: Any) -> str | None:
    return None if type(value) is float or _matches(_NOT_FINITE, value) else _finite(value)


def _finite(value: Any) -> str | None:
    text = str(value) if type(value) in (int, float) else value
    if _matches(_NUMBER, text):
        return None if math.isfinite(float(text)) else "are too large"
    return "are not finite" if _matches(_NOT_FINITE, text) else "are not numbers"


def _datetime(value: Any) -> str | None:
    try:
        # Python alone would also take week dates, and any character before the time.
        if _DATE.fullmatch(value) and datetime.fromisoformat(value):
            return None
    except (TypeError, ValueError):
        pass
    return "are not ISO 8601 times"


def _timespan(value: Any) -> str | None:
    if type(value) is str and (match := _TIMESPAN.fullmatch(value)):
        days, hours, minutes, seconds = map(int, match.groups("0"))
        value = (((days * 24 + hours) * 60 + minutes) * 60 + seconds) * _TICKS_A_SECOND
    return _long(value) if type(value) is int else "are not time spans"


def _guid(value: Any) -> str | None:
    if type(value) is str and value[0] + value[-1] == "{}":
        value = value[1:-1]
    return None if _matches(GUID, value) else "are not GUIDs"


def _size(value: Any) -> str | None:
    text = value if type(value) is str else json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    # No character takes more than four bytes, so short texts need no encoding.
    if len(text) * 4 > LARGEST_BYTES and len(text.encode(errors="replace")) > LARGEST_BYTES:
        return "are larger than ADX's default limit of 1 MB"
    return None


def _matches(pattern: re.Pattern[str], value: Any) -> bool:
    return type(value) is str and pattern.fullmatch(value) is not None


_CHECKS: dict[str, Callable[[Any], str | None]] = {
    "bool": lambda value: None if str(value).lower() in ("true", "false", "0", "1") else "are not true or false",
    "datetime": _datetime,
    "decimal": _finite,
    "dynamic": _size,
    "guid": _guid,
    "int": _whole(32),
    "long": _long,
    "real": _real,
    "string": _size,
    "timespan": _timespan,
}
