"""Lists, counts and capitals in English sentences."""

from collections.abc import Iterable


def listed(parts: Iterable[object], joint: str = "and") -> str:
    *most, last = list(map(str, parts)) or [""]
    return f"{', '.join(most)} {joint} {last}" if most else last


def comma_separated(text: str) -> list[str]:
    return [part.strip() for part in text.split(",")]


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, this leaves all but the first letter alone."""
    return text[:1].upper() + text[1:]


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def abridged(names: Iterable[object], most: int = 6) -> str:
    """List the first few names for a message, and count the rest."""
    every = [f"{name!s:.80}" for name in names]
    more = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(every[:most]) + more
