"""Constraints that the user gives to `maxent`, each with an optional tier and weight."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Self

from bidaku.errors import UserError, prefixed
from bidaku.language.features import Features
from bidaku.language.headings import note_columns
from bidaku.models.phonotactics.notation import Constraint
from bidaku.tables import decode_text, is_workbook, parse_table, read_bytes

MAX_GIVEN = 2000
MAX_WEIGHT = 100
_LONGEST = 500
_COLUMNS = {"constraint", "tier", "weight"}

_ENTRY = re.compile(r"(?:(all|consonants|vowels) *:)?(.*?)(?::\s*([-+]?[\d.]+(?:[eE][-+]?\d+)?))?")


class GivenConstraint(NamedTuple):
    constraint: Constraint
    tier: str | None = None
    weight: float | None = None

    @classmethod
    def parse(cls, text: str, features: Features) -> Self:
        """Read `*[+back][-back]`, or in full `vowels: *[+back][-back]: 2.5`."""
        if len(text) > _LONGEST or not (parts := _ENTRY.fullmatch(text.strip())):
            raise UserError(f"“{text:.60}” should be one constraint, on one line.")
        tier, constraint, weight = parts.groups("")
        return cls(Constraint.parse(constraint, features), tier or None, _weight(weight))


def read_constraints(path: str | Path, features: Features) -> list[str]:
    """Read entries for the setting `given` from a table of `constraint`, `tier` and `weight`.

    Only `constraint` is needed. A plain list, one a line, will do too.
    """
    entries = []
    for line, (tier, constraint, weight) in _rows(read_bytes(path, 1), path):
        entry = ": ".join(filter(None, (tier.lower(), constraint, weight)))
        with prefixed(f"{path}:{line}"):
            _weight(weight)
            GivenConstraint.parse(entry, features)
        entries.append(entry)
    if not entries:
        raise UserError(f"{path} has no constraints. Put one on each line, such as *#[+nasal].")
    return entries


def _rows(content: bytes, path: str | Path) -> Iterable[tuple[int, tuple[str, str, str]]]:
    lines = [] if is_workbook(content) else decode_text(content, path).splitlines()
    if lines and not any("constraint" in line.lower() for line in lines):
        return [(number, ("", line, "")) for number, line in enumerate(lines, 1) if line.strip()]
    table = parse_table(content, path, needs=["constraint"])
    used = {name: f"{name}s" for name in table.columns if name in _COLUMNS}
    note_columns(str(path), used, table.columns)
    rows = (dict(zip(table.columns, row, strict=True)) for row in table.rows)
    parts = ((row.get("tier", ""), row["constraint"], row.get("weight", "")) for row in rows)
    return zip(table.lines, parts, strict=True)


def _weight(text: str) -> float | None:
    try:
        if not text or abs(float(text)) <= MAX_WEIGHT:
            return float(text) if text else None
    except ValueError:
        pass
    raise UserError(
        f"the weight “{text:.30}” should be a number from -{MAX_WEIGHT} to {MAX_WEIGHT}."
    )
